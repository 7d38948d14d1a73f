"""Putting users' own agents and traces into a study."""

from __future__ import annotations

import re
import shutil
from pathlib import Path
from typing import Any, get_args

from xrlcore.errors import InputError, quote, unknown, whole_number
from xrlcore.files import replacing, write_atomically
from xrlcore.locations import is_shipped
from xrlcore.network.readers import NAMES
from xrlcore.pipeline.runs import Run
from xrlcore.pipeline.storage.locate import find_study
from xrlcore.pipeline.storage.manifest import MANIFEST
from xrlcore.pipeline.storage.store import create_study, locked, new_study_folder
from xrlcore.pipeline.study import Study
from xrlcore.policies.neural import NeuralPolicy
from xrlcore.policies.registry import PolicyName, is_registered
from xrlcore.policies.sb3.zips import Imported, read_agent
from xrlcore.policies.variants import Actions
from xrlcore.sim.scenario import Scenario


def agent_name(file: str | Path) -> str:
    """A name for the agent in this file, which no built-in policy has."""
    name = _plain(Path(file).stem) or "agent"
    return f"{name}-imported" if is_registered(name) else name


def import_agent(
    source: str | Path | Any,
    scenario: str | Path | Scenario,
    folder: str | Path,
    name: str | None = None,
    *,
    seed: int = 0,
    actions: str = "argmax",
) -> Imported:
    """Keep a Stable-Baselines3 zip or live model in the study in `folder`, made if need be.

    Agents with one `name` and another `seed` each are the seeds of one variant.
    """
    if name is None:
        name = agent_name(source if isinstance(source, str | Path) else type(source).__name__)
    if name != _plain(name) or not name or is_registered(name):
        raise InputError(
            f"Bad name {quote(name)}: use up to 40 lower-case letters, digits, '-' and '_', "
            "and not the name of a built-in policy."
        )
    if actions not in get_args(Actions):
        raise unknown("way to act", actions, get_args(Actions))
    name = str(PolicyName(name, whole_number("seed", seed, most=10**9 - 1)))
    scenario, folder = Run(scenario).open_scenario(), find_study(folder) or Path(folder)
    if is_shipped(folder):
        raise InputError(f"{folder.name!r} is a shipped study. Import into a folder of your own.")
    imported = read_agent(source, scenario, name, actions == "sampled")
    study = Study(folder) if (folder / MANIFEST).exists() else create_study(folder, scenario)
    # The load and the traffic may differ: they do not change what an observation means.
    if _network_of(study.scenario) != _network_of(scenario):
        raise InputError(
            f"The study in {str(folder)!r} has another network, spectrum or routes than this "
            "scenario. Give the study as SCENARIO, or import into a new folder."
        )
    _add_agent(study, imported.policy)
    return imported


def save_study(
    scenario: Scenario, agent: NeuralPolicy | None = None, trace: Path | None = None
) -> tuple[Study, Path | None]:
    """A new study among the user's, with nothing trained. Also returns its copy of the trace."""
    # A study named "germany50" would change what that name means as a SCENARIO.
    name = f"my-{scenario.name}" if _plain(scenario.name) in NAMES else scenario.name
    folder, kept = new_study_folder(name), None
    if trace:
        kept = folder / "traces" / f"{_plain(trace.stem) or 'trace'}{trace.suffix.lower()}"
        with replacing(kept) as partial:
            shutil.copyfile(trace, partial)
    study = create_study(folder, scenario)
    if agent:
        _add_agent(study, agent)
    return study, kept


def _add_agent(study: Study, agent: NeuralPolicy) -> None:
    path, data = study.folder / "imported" / f"{agent.name}.safetensors", agent.to_bytes()
    with locked(study.folder):
        if PolicyName.parse(agent.name).base in study.settings.variants:
            raise InputError(
                f"The study trains a variant of the name {agent.name!r}. Choose another."
            )
        if path.exists() and path.read_bytes() != data:
            raise InputError(
                f"The study already has another agent named {agent.name!r}. Choose another name, "
                "or another seed to add it beside that one."
            )
        write_atomically(path, data)


def _plain(text: str) -> str:
    return re.sub(r"[^a-z0-9_]+", "-", text.lower())[:40].strip("-")


def _network_of(scenario: Scenario) -> tuple[object, ...]:
    keys = ("slots", "spectrum", "k", "route_order", "routes", "modulations", "max_km")
    keys_of_modes = ("guard_slots", "slot_ghz", "transceivers", "margin_db", "add_drop_gsnr_db")
    settings = (getattr(scenario, key) for key in (*keys, *keys_of_modes))
    return len(scenario.topology.nodes), frozenset(scenario.topology.links), *settings
