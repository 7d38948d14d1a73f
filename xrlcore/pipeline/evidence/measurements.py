"""The figures that a comparison rests on: a study's, and any measured on the spot."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from xrlcore.pipeline.evidence.records import read_step
from xrlcore.pipeline.runs import Run
from xrlcore.pipeline.study import Study
from xrlcore.pipeline.task import Subject
from xrlcore.progress import Progress, part, silent
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.policy import Policy
from xrlcore.sim.scenario import Scenario

SPOT_REQUESTS = 100_000
_SPOT_STREAMS = 5
_FILES = {"train": "curve.json", "fit": "scores.json", "explain": "summary.json"}


class Measurements:
    """Each step's JSON, by subject. A run with a study stands for that study's own scenario."""

    def __init__(self, run: Run) -> None:
        self.study: Study | None = run.open_study()
        self.scenario = self.study.scenario if self.study else run.open_scenario()
        self.run = Run(str(self.study.folder.resolve())) if self.study else run
        self.columns = FeatureTable(self.scenario.k)
        self._steps: dict[str, dict[Subject, Any]] = {}

    def of(self, step: str) -> dict[Subject, Any]:
        if step not in self._steps:
            file = _FILES.get(step, f"{step}.json")
            self._steps[step] = read_step(self.study, step, file) if self.study else {}
        return self._steps[step]

    def by_policy(self, step: str) -> dict[str, list[Any]]:
        """A policy's list has an entry for each training seed."""
        found: dict[str, list[Any]] = {}
        for subject, content in self.of(step).items():
            found.setdefault(subject.name, []).append(content)
        return found

    def lacking(self, step: str, own: Sequence[str] = ()) -> list[str]:
        """Who is worth measuring on the spot, for "score" or "loads".

        That is the user's `own` and imported policies; and the agents and heuristics too, unless
        the study has begun on this step.
        """
        imported = self.study.imported() if self.study else ()
        names = [*own, *imported, *(() if self.of(step) else self.run.policy_names())]
        return [name for name in dict.fromkeys(names) if name not in self.by_policy(step)]

    def measure(
        self, step: str, names: Sequence[str], progress: Progress = silent
    ) -> dict[Subject, Any]:
        """Run that step for more policies, on the requests that the others met. See `add`."""
        from xrlcore.pipeline.steps.loads import load_curve
        from xrlcore.pipeline.steps.score import score_of

        measured: dict[Subject, Any] = {}
        for index, name in enumerate(names):
            run, report = replace(self.run, policy=name), part(progress, index, len(names))

            def policy_at(scenario: Scenario, run: Run = run) -> Policy:
                return run.at_load(scenario.load).open_policy()

            if step == "score":
                found: Any = score_of(run.open_policy(), self.requests, report)
            else:
                is_slow = name == "mscl"
                each = SPOT_REQUESTS // _SPOT_STREAMS // (4 if is_slow else 1)
                found = load_curve(
                    policy_at, self.scenario, _SPOT_STREAMS, each, not is_slow, report
                )
            measured[Subject(name)] = found
        return measured

    def add(self, step: str, measured: Mapping[Subject, Any]) -> None:
        self.of(step).update(measured)

    @property
    def identity(self) -> Hashable:
        """All that a measurement on the spot depends on, but the policies' names."""
        imported = self.study.imported().values() if self.study else ()
        stamps = tuple(path.stat().st_mtime_ns for path in imported)
        return self.run.scenario, self.scenario.fingerprint, self.requests, stamps

    @property
    def requests(self) -> int:
        """Behind each blocking figure."""
        return int(next((score["requests"] for score in self.of("score").values()), SPOT_REQUESTS))
