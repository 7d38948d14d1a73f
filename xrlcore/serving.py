"""What a dashboard's viewers may open and do, and how a URL spells a decision.

A URL is untrusted: it can name only built-in scenarios, saved studies, and what the owner gave
`xrl dashboard`. It never names a file to read or a module to import.
"""

from __future__ import annotations

import ipaddress
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import BaseModel

from xrlcore.errors import InputError, bad_value, unknown
from xrlcore.locations import study_folders
from xrlcore.pipeline.runs import Run
from xrlcore.pipeline.study import Study
from xrlcore.policies.registry import PolicyName
from xrlcore.sim.interventions import Intervention
from xrlcore.sim.presets import FILE_KEYS, PRESETS, parse_overrides

RUN_PARAMETERS = ("scenario", "set", "study", "policy", "seed", "trace", "do", "request")
SERVED_VARIABLE = "XRL_SERVED"


class Served(BaseModel):
    """The owner's command line, passed to the server through the environment."""

    scenario: str = "operator"
    overrides: tuple[str, ...] = ()
    study: str | None = None
    policies: tuple[str, ...] = ()
    trace: str | None = None
    allow_jobs: bool = False

    @classmethod
    def current(cls) -> Served:
        return cls.model_validate_json(os.environ.get(SERVED_VARIABLE, "{}"))


@dataclass(frozen=True)
class Place:
    """All that a viewer's screen depends on."""

    run: Run
    request: int | None = None  # None: the first after the warm-up


def is_loopback(address: str | None) -> bool:
    try:
        return address == "localhost" or ipaddress.ip_address(address or "").is_loopback
    except ValueError:
        return False


def scenario_names() -> list[str]:
    return list(dict.fromkeys([*PRESETS, *study_folders(), Served.current().scenario]))


def policy_names(run: Run) -> list[str]:
    return list(dict.fromkeys([*run.policy_names(), *Served.current().policies]))


def agent_versions(study: Study, variant: str) -> dict[str, str]:
    """Policy names and their labels: the final agents first, then the early checkpoints."""
    final, early = {}, {}
    for subject in study.subjects("train"):
        if subject.name == variant:
            final[subject.policy_name] = f"Final, training seed {subject.seed}"
            for step in study.checkpoints(subject)[:-1]:
                age = f"{step:,} steps" if step else "untrained"
                label = f"Early: {age}, seed {subject.seed}"
                early[str(PolicyName(variant, subject.seed, step))] = label
    if len(seeds := study.imported_seeds().get(variant, ())) > 1:
        final = {str(PolicyName(variant, seed)): f"Imported, seed {seed}" for seed in seeds}
    return final | early


def trace_files(run: Run) -> dict[str, str]:
    """The traces that go with a run's scenario, by file name."""
    study, served = run.open_study(), Served.current()
    paths = study.traces() if study else []
    if served.trace and run.scenario == served.scenario:
        paths.append(Path(served.trace))
    return {path.name: str(path) for path in paths}


def default_run(scenario: str | None = None) -> Run:
    """A scenario with the owner's policy, or else its most telling: an agent if it has one."""
    served = Served.current()
    run = Run(scenario or served.scenario)
    if run.scenario == served.scenario:
        run = replace(run, overrides=served.overrides, study=served.study, trace=served.trace)
    return replace(run, policy=_default_policy(run))


def _default_policy(run: Run) -> str:
    served, study = Served.current(), run.open_study()
    if served.policies and run.scenario == served.scenario:
        return served.policies[0]
    agents = study.agent_names() if study else []
    return "masked" if "masked" in agents else next(iter(agents), "ksp-ff")


def to_query(place: Place) -> dict[str, list[str]]:
    run = place.run
    query = {
        "scenario": [run.scenario],
        "set": list(run.overrides),
        "study": [run.study] if run.study else [],
        "policy": [run.policy],
        "seed": [str(run.seed)],
        "trace": [Path(run.trace).name] if run.trace else [],
        "do": [str(event) for event in run.interventions],
        "request": [] if place.request is None else [str(place.request)],
    }
    return {key: values for key, values in query.items() if values}


def from_query(query: Mapping[str, Sequence[str]]) -> Place:
    """The inverse of `to_query`. What is left out takes its default."""
    served = Served.current()
    last = {key: values[-1] for key, values in query.items() if values}
    if "scenario" not in last:
        run = default_run()
    elif last["scenario"] in scenario_names():
        run = Run(last["scenario"])
    else:
        raise unknown("scenario", last["scenario"], scenario_names())
    study = last.get("study", run.study)
    if study is not None and study != served.study and study not in study_folders():
        raise unknown("study", study, study_folders())
    overrides = tuple(query.get("set", run.overrides))
    for key, value in parse_overrides(set(overrides) - set(served.overrides)).items():
        lists_fibres = key == "fibres" and isinstance(value, list)  # as a plan's link does
        if key in FILE_KEYS and not lists_fibres:
            raise InputError(
                f"A link cannot set {key!r}. Use the Network page, or `xrl dashboard`."
            )
    events = tuple(map(Intervention.parse, query.get("do", ())))
    run = replace(run, study=study, overrides=overrides, interventions=events)
    policy = check_policy(run, last.get("policy") or _default_policy(run))
    trace = run.trace
    if "trace" in last and not (trace := trace_files(run).get(last["trace"])):
        raise unknown("trace", last["trace"], trace_files(run))
    run = replace(run, policy=policy, trace=trace, seed=_whole("seed", last.get("seed", "0")))
    return Place(run, _whole("request", last["request"]) if "request" in last else None)


def check_policy(run: Run, policy: str) -> str:
    """A policy's name from a URL, if it is one that viewers may run."""
    if (
        policy not in (names := policy_names(run))
        and PolicyName.parse(policy).base not in run.policy_names()
    ):
        raise unknown("policy", policy, names)
    return policy


def _whole(key: str, text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise bad_value(key, text, "a whole number")
    return int(text)
