"""What an agent from Stable-Baselines3 saw while it trained, as far as its zip tells."""

from __future__ import annotations

import base64
import math
import pickletools
from typing import Any, get_args

import numpy as np

from xrlcore.errors import quote
from xrlcore.network.modulation import MODULATION_TABLES
from xrlcore.network.readers.assemble import great_circle_km
from xrlcore.network.topology import Topology
from xrlcore.policies.coding import CodingName, make_coding
from xrlcore.policies.neural import AgentSettings
from xrlcore.sim.records import DST, SRC
from xrlcore.sim.scenario import Scenario

Data = dict[str, Any]
"""The JSON of a zip. Objects appear in it as their attributes' text, beside a pickle."""


class Refusal(ValueError):
    """Why an agent cannot be reproduced."""


def coding_of(data: Data, inputs: int, actions: int, scenario: Scenario) -> CodingName:
    nodes, k = len(scenario.topology.nodes), scenario.k
    sizes = {name: make_coding(name, scenario).inputs for name in get_args(CodingName)}
    if inputs == sizes["optical-rl-gym"] and actions in (k, k + 1):
        return "optical-rl-gym"
    if (inputs, actions) == (sizes["scaled"], k + 1):
        return "scaled"
    if (inputs, actions) != (sizes["raw"], k + 1):
        raise Refusal(
            f"it has {inputs} inputs and {actions} actions. With {nodes} nodes and 'k' = {k}, an "
            f"agent of this environment has {sizes['raw']} inputs ({sizes['scaled']} if scaled) "
            f"and {k + 1} actions, and one of Optical RL-Gym's DeepRMSAEnv with j = 1 has "
            f"{sizes['optical-rl-gym']} and {k} or {k + 1}. Give its own scenario; or, if it "
            "has features of its own, train it as a variant (xrl run --define)"
        )
    # The observation's bounds tell the number of nodes, and show a wrapper that rescales.
    highest = float(str(data["observation_space"]["high"]).strip("[]").split()[SRC])
    if highest != nodes - 1:
        raise Refusal(
            f"its 'src_node' runs up to {highest:g}, and this scenario's to {nodes - 1}: it was "
            "trained on another topology, or on rescaled observations. Give its own scenario"
        )
    return "raw"


def integer_type(data: Data) -> str | None:
    """Stable-Baselines3 casts every observation to the type that its space declares."""
    dtype = np.dtype(str(data["observation_space"]["dtype"]))
    if dtype.kind in "iu":
        return dtype.name
    if dtype.name not in ("float32", "float64"):
        raise Refusal(f"its observations are of the type {quote(dtype.name)}")
    return None


def saw_normalized(data: Data, coding: CodingName, inputs: int, nodes: int) -> bool:
    """Whether VecNormalize changed its observations: then their nodes are no longer whole."""
    if not data.get("_last_original_obs") or not data.get("_last_obs"):
        return False
    # The array's numbers are the longest run of bytes in its pickle, which is read as data.
    instructions = pickletools.genops(base64.b64decode(data["_last_obs"][":serialized:"]))
    runs = (argument for _, argument, _ in instructions if isinstance(argument, bytes | bytearray))
    numbers = np.frombuffer(max(runs, key=len), str(data["observation_space"]["dtype"]))
    rows = numbers.reshape(-1, inputs)
    if coding == "raw":
        ends = rows[:, [SRC, DST]]
        return not (np.isin(ends, range(nodes)).all() and (ends[:, 0] != ends[:, 1]).all())
    one_hot = rows[:, 1 : 1 + 2 * nodes]
    return not (np.isin(one_hot, (0, 1)).all() and (one_hot.sum(axis=1) == 2).all())


def notes_on(settings: AgentSettings, scenario: Scenario) -> list[str]:
    """How its observations are rebuilt, and what the zip cannot confirm."""
    notes = ["The zip records neither links nor routes: they are those of this scenario."]
    if settings.coding == "optical-rl-gym":
        notes = _rl_gym_notes(scenario)
    if settings.dtype:
        notes.append(
            f"Its observations were declared {settings.dtype}, so Stable-Baselines3 cut them to "
            "whole numbers and wrapped them into that type's range. It sees them so here too."
        )
    if settings.normalization:
        notes.append("Its observations are normalised by VecNormalize's present statistics.")
    return notes


def _rl_gym_notes(scenario: Scenario) -> list[str]:
    notes = [
        "The zip records neither slots, routes nor reaches. It acts as it did there only if this "
        f"scenario's are the same: {scenario.slots} slots, {scenario.spectrum} spectrum and "
        f"the {'listed' if scenario.routes else 'shortest'} routes."
    ]
    if scenario.modulations == MODULATION_TABLES["default"]:
        notes.append(
            "Optical RL-Gym's examples use other reaches than this scenario. To get them, set "
            "modulations to 'optical-rl-gym'."
        )
    if example := _swapped_length(scenario.topology):
        notes.append(
            "Optical RL-Gym swaps longitude and latitude in SNDlib files, so an agent trained on "
            f"one saw other lengths, routes and modulations: {example}. To match them, give a "
            "topology that states those lengths."
        )
    return notes


def _swapped_length(topology: Topology) -> str:
    """The link that the swap changes most, of those whose length came from coordinates."""
    lengths = []
    for index, link in enumerate(topology.links if topology.geographic else ()):
        a, b = topology.nodes[link.a], topology.nodes[link.b]
        if a.x is None or a.y is None or b.x is None or b.y is None:
            continue
        if math.isclose(link.km, great_circle_km((a.x, a.y), (b.x, b.y))):
            swapped = great_circle_km((a.y, a.x), (b.y, b.x))
            lengths.append((abs(swapped - link.km), index, link.km, swapped))
    if not lengths:
        return ""
    _, index, km, swapped = max(lengths)
    return f"{topology.link_label(index)} is {km:,.0f} km here and {swapped:,.0f} km there"
