"""The results that a comparison rests on: a study's, and any measured on the spot."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from xrlcore.pipeline.runs import Run
from xrlcore.pipeline.settings import StudySettings
from xrlcore.pipeline.steps.step import Scope, Step
from xrlcore.pipeline.study import Study
from xrlcore.pipeline.task import Subject
from xrlcore.policies.registry import PolicyKind
from xrlcore.progress import Progress, silent
from xrlcore.sim.features import FeatureTable
from xrlcore.threads import core_count, in_threads

R = TypeVar("R")

SPOT_REQUESTS = 300_000  # behind each blocking figure, where no study sets the number


class Measurements:
    """Each step's result, by subject. A run with a study stands for that study's own scenario."""

    def __init__(self, source: Run | Study) -> None:
        self.run = Run(source.folder) if isinstance(source, Study) else source
        self.study = source if isinstance(source, Study) else source.open_study()
        if self.study:
            self.run = Run(self.study.folder.resolve())
        self.scenario = self.study.scenario if self.study else self.run.open_scenario()
        self.columns = self.study.columns if self.study else FeatureTable(self.scenario.k)
        has_steps = self.study is not None and bool(self.study.manifest.steps)
        on_the_spot = StudySettings(variants=(), requests=SPOT_REQUESTS)
        self.settings = self.study.settings if self.study and has_steps else on_the_spot
        self._results: dict[str, dict[Subject, Any]] = {}

    def of(self, step: Step[R]) -> dict[Subject, R]:
        if step.name not in self._results:
            self._results[step.name] = self.study.read(step) if self.study else {}
        return self._results[step.name]

    def by_policy(self, step: Step[R]) -> dict[str, list[R]]:
        """A policy's list has an entry for each training seed."""
        found: dict[str, list[R]] = {}
        for subject, result in self.of(step).items():
            found.setdefault(subject.name, []).append(result)
        return found

    def columns_of(self, policy: str) -> FeatureTable:
        """The features that this policy sees. `columns` has those of every policy."""
        variant = self.settings.definitions.get(policy)
        return FeatureTable(self.scenario.k, variant.extra_columns if variant else ())

    def describes(self, run: Run) -> bool:
        """Whether these results are of the run's own scenario, and of random traffic like its."""
        return not run.trace and run.open_scenario().fingerprint == self.scenario.fingerprint

    def kind_of(self, policy: str) -> PolicyKind:
        return self.settings.kind_of(policy)

    def lacking(self, step: Step[Any], own: Sequence[str] = ()) -> list[str]:
        """The policies that have no result for the step, among `own` and the run's.

        While a study is under way, those that it is about to measure itself are left to it.
        """
        planned = self.study.manifest.steps if self.study and self.of(step) else {}
        names = [
            name
            for name in dict.fromkeys([*own, *self.run.policy_names()])
            if not {f"{Subject(name, seed).folder}/{step.name}" for seed in (None, 0)} & {*planned}
        ]
        return [name for name in names if name not in self.by_policy(step)]

    def seconds(self, step: Step[Any], policy: str) -> float:
        """About how long `measure` would take for it."""
        scope = Scope(self.scenario, self.settings, Subject(policy), self.kind_of(policy))
        return step.seconds(scope)

    def measure(
        self, step: Step[R], names: Sequence[str], progress: Progress = silent
    ) -> dict[Subject, R]:
        """Do a step for more policies, on the requests that the others met. See `add`."""
        from xrlcore.pipeline.on_demand import compute

        def one(name: str, report: Progress) -> R:
            policy = replace(self.run, policy=name).open_policy()
            return step.read(compute(step, policy, self.settings, report))

        results = in_threads(one, names, core_count(), progress)
        return dict(zip(map(Subject, names), results, strict=True))

    def add(self, step: Step[R], results: Mapping[Subject, R]) -> None:
        self.of(step).update(results)

    @property
    def identity(self) -> Hashable:
        """All that a measurement on the spot depends on, but the policies' names."""
        imported = self.study.imported().values() if self.study else ()
        stamps = tuple(path.stat().st_mtime_ns for path in imported)
        return self.run.scenario, self.scenario.fingerprint, self.settings.requests, stamps
