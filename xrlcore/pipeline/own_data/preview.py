"""What a user's files and settings amount to, before anything is saved."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from xrlcore.errors import InputError
from xrlcore.inputs.notes import gathering
from xrlcore.network.readers import read_topology
from xrlcore.network.topology import Topology
from xrlcore.pipeline.own_data.form import in_page_words, naming_fields
from xrlcore.pipeline.own_data.imports import agent_name, save_study
from xrlcore.pipeline.runs import Run
from xrlcore.policies.heuristics import Heuristic
from xrlcore.policies.neural import NeuralPolicy
from xrlcore.policies.sb3.zips import read_agent
from xrlcore.progress import Progress, silent
from xrlcore.sim.evaluate import Evaluation, evaluate
from xrlcore.sim.facts import real_network_facts
from xrlcore.sim.load_search import CONTENDERS, find_best_load, least_blocking
from xrlcore.sim.presets import load_scenario
from xrlcore.sim.scenario import Scenario
from xrlcore.sim.traces import read_trace
from xrlcore.sim.traffic import TraceTraffic, pair_weights
from xrlcore.text import bounds, percent, plural

_TRIED_REQUESTS = 100_000


@dataclass(frozen=True)
class Preview:
    scenario: Scenario
    heuristic: str  # the best of those that take the first fit
    evaluation: Evaluation  # of that, on the scenario's random traffic
    notes: tuple[str, ...]  # on all but the topology
    agent: NeuralPolicy | None
    trace: Path | None

    @property
    def headline(self) -> str:
        """Markdown, which holds none of the user's text."""
        blocked = self.evaluation.interval
        return (
            f"At **{self.scenario.load:,g} Erlang**, the best first-fit heuristic, "
            f"{self.heuristic}, blocks **{percent(blocked.mean)}** of random requests "
            f"(95% interval {bounds(blocked)})."
        )

    def save(self, name: str) -> Run:
        """Keep it as a new study of the user's, and return the run that shows it."""
        study, trace = save_study(self.scenario.replace(name=name), self.agent, self.trace)
        policy = self.agent.name if self.agent else self.heuristic
        return Run(study.name, policy, trace=str(trace) if trace else None)


def own_topology(source: str | Path, default_km: float | None) -> Topology:
    with naming_fields({"topology": source}), gathering(pass_on=False):  # it keeps its own notes
        return read_topology(source, default_km)


def preview(topology: Topology, values: Mapping[str, Any], progress: Progress = silent) -> Preview:
    """`values` are a scenario's keys, and perhaps the files `trace` and `agent`.

    `blocking`, a share, stands in for `load`: the best heuristic then blocks that much.
    """
    keys = {key: value for key, value in values.items() if value is not None}
    blocking, trace, agent = (keys.pop(key, None) for key in ("blocking", "trace", "agent"))
    if "equipment" not in keys:
        keys.pop("topology", None)  # it has been read, and only GNPy needs its file
    with naming_fields(values), gathering(pass_on=False) as notes:
        scenario = load_scenario(Scenario.build(topology=topology, load=1), **keys)
        notes += [*real_network_facts(scenario), *_traffic_notes(scenario)]
        policy = None
        if trace:
            notes.append(_trace_note(trace, scenario))
        if agent:
            policy, about = read_agent(agent, scenario, agent_name(agent))
            notes += about
        if blocking is None:
            best = least_blocking(CONTENDERS, scenario, _TRIED_REQUESTS)
            evaluation = evaluate(Heuristic(best, scenario), _TRIED_REQUESTS, progress=progress)
        else:
            try:
                best, (load, evaluation) = find_best_load(scenario, blocking, progress)
            except InputError as error:
                raise InputError(f"{error} To go on, set “Load” to “I know it”.") from None
            scenario = scenario.replace(load=load)
    return Preview(scenario, best, evaluation, tuple(notes), policy, trace)


def all_notes(topology: Topology, found: Preview | None) -> list[str]:
    notes = dict.fromkeys([*(found.notes if found else ()), *topology.notes])
    return [in_page_words(text, {}) if "default_km" in text else text for text in notes]


def _traffic_notes(scenario: Scenario) -> list[str]:
    weights, fabric = pair_weights(scenario), scenario.network().fabric
    pairs = plural(int(np.count_nonzero(weights)), "ordered pair")
    notes = [f"Traffic is even over {pairs} of nodes."]
    if scenario.traffic:
        src, dst = np.unravel_index(weights.argmax(), weights.shape)
        labels = scenario.topology.labels
        notes = [
            f"Traffic runs between {pairs} of nodes. "
            f"The busiest, {labels[src]} to {labels[dst]}, has {percent(weights.max())} of it."
        ]
        if dropped := sum(1 for src, dst, _ in scenario.traffic if not fabric.size[src, dst]):
            notes.append(f"Left out {plural(dropped, 'demand')} between unconnected nodes.")
    in_reach = np.concatenate([[0], np.cumsum(scenario.network().efficiency > 0)])
    if lost := weights[in_reach[fabric.first + fabric.size] == in_reach[fabric.first]].sum():
        notes.append(f"{percent(lost)} of requests have no route within reach: they are rejected.")
    return notes


def _trace_note(path: Path, scenario: Scenario) -> str:
    requests, in_seconds, _ = read_trace(path, scenario.topology)
    traffic = TraceTraffic(scenario, requests, in_seconds=in_seconds)
    result = evaluate(Heuristic("ksp-ff", scenario), _TRIED_REQUESTS, traffic=traffic)
    rates, span = requests["bit_rate"], np.ptp(requests["arrival"])
    tried = "them" if result.requests == len(requests) else f"the first {result.requests:,}"
    return (
        f"The trace has {plural(len(requests), 'request')} of {rates.min():g} to {rates.max():g} "
        f"Gb/s. They arrive over {traffic.time_text(span)} and hold for "
        f"{traffic.time_text(traffic.mean_holding)} on average. ksp-ff blocks "
        f"{percent(result.blocking)} of {tried}. Training uses random traffic, not the trace."
    )
