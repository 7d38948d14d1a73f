"""The tasks that make up a study."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from xrlcore.pipeline.settings import StudySettings
from xrlcore.pipeline.study import subjects_of
from xrlcore.pipeline.task import Subject, Task
from xrlcore.policies.registry import VARIANTS
from xrlcore.sim.scenario import Scenario

# The guesses of each task's time are core-seconds measured on NSFNET.
_SPECTRUM_POLICIES = ("priced", "mscl")  # they read the spectrum, and explain themselves


def plan(
    scenario: Scenario,
    settings: StudySettings,
    sources: Mapping[str, tuple[Any, str]] | None = None,
) -> list[Task]:
    """Every task, each after those that it needs.

    `sources` gives, for a policy of the user's, its weights or function and a fingerprint.
    """
    tasks: list[Task] = []
    for subject in subjects_of(settings):
        source, fingerprint = (sources or {}).get(subject.name, (None, None))
        tasks += _Planner(scenario, settings, subject, source, fingerprint).tasks()
    return tasks


class _Planner:
    def __init__(
        self,
        scenario: Scenario,
        settings: StudySettings,
        subject: Subject,
        source: Any,
        fingerprint: str | None,
    ) -> None:
        self.scenario, self.settings, self.subject = scenario, settings, subject
        self.source, self.fingerprint = source, fingerprint
        self.reads_spectrum = subject.name in _SPECTRUM_POLICIES
        self.seconds_a_request = {"priced": 3e-6, "mscl": 4e-5}.get(subject.name, 1e-6)

    def task(
        self, step: str, function: str, seconds: float, *needs: Task, **options: object
    ) -> Task:
        if self.fingerprint:
            options["policy"] = self.fingerprint
        path = f"xrlcore.pipeline.steps.{function}"
        return Task(self.subject, step, path, self.scenario, options, needs, seconds, self.source)

    def tasks(self) -> list[Task]:
        settings, agent = self.settings, self.training()
        seconds = settings.requests * self.seconds_a_request
        score = self.task("score", "score:score", seconds, *agent, requests=settings.requests)
        is_explained = bool(agent) or self.subject.name in settings.policies
        if self.reads_spectrum or not is_explained:
            return [*agent, score, self.loads(agent)]
        rows, explained = settings.rows, settings.explained_rows
        collect = self.task("collect", "collect:collect", 1 + rows * 5e-6, *agent, rows=rows)
        fit = self.task("fit", "fit:fit", 3 + rows * 4e-4, collect)
        seconds = 3 + (explained or rows / 5) * 5e-3
        explain = self.task("explain", "tree_shap:explain", seconds, collect, fit, rows=explained)
        evidence = self.evidence(agent, explain)
        return [*agent, score, self.loads(agent), collect, fit, explain, *evidence]

    def loads(self, agent: list[Task]) -> Task:
        # Every stream needs a warm-up, so a small budget gets few. mscl, which is slow, counts
        # only the start of each stream.
        budget, is_slow = self.settings.requests // 5, self.subject.name == "mscl"
        streams = min(max(budget // 10_000, 3), 8)
        requests = budget // streams // (3 if is_slow else 1)
        seconds = 9 * streams * (requests + self.scenario.warm_up) * self.seconds_a_request
        sizes = {"streams": streams, "requests": requests, "wide": not is_slow or streams > 3}
        return self.task("loads", "loads:loads", seconds, *agent, **sizes)

    def evidence(self, agent: list[Task], explain: Task) -> list[Task]:
        rows, requests = self.settings.rows, self.settings.requests
        explained = min(self.settings.explained_rows or rows // 5, 4_000)
        direct = max(explained // 8, 4)
        sizes = {"rows": max(rows // 4, 1_000), "requests": requests}
        tasks = [
            self.task("checks", "checks:checks", 0.3 + direct / 60, *agent, explain, rows=direct),
            self.task("rules", "rules:rules", 0.3 + requests * 4e-6, *agent, **sizes),
        ]
        if agent:
            sizes = {"rows": max(rows // 10, 1_000), "requests": requests}
            sizes["explained_rows"] = max(explained // 5, 10)
            seconds = 0.5 + rows * 3e-5
            tasks.append(self.task("maturity", "maturity:maturity", seconds, *agent, **sizes))
        return tasks

    def training(self) -> list[Task]:
        settings, seed = self.settings, self.subject.seed
        if seed is None:
            return []
        if self.subject.name in VARIANTS:
            seconds = 4 + settings.steps / 150_000
            return [self.task("train", "train_ppo:train", seconds, seed=seed, steps=settings.steps)]
        budget = settings.search_requests
        seconds = budget * self.seconds_a_request
        function = "train_priced:train_priced"
        return [self.task("train", function, seconds, seed=seed, search_requests=budget)]
