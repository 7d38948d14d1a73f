"""One unit of a study's work. It takes bytes and returns bytes, so it can run on any machine."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pkgutil import resolve_name
from typing import Any

from xrlcore.sim.scenario import Scenario

Files = Mapping[str, bytes]
"""A step's result: file contents by name."""


@dataclass(frozen=True)
class Subject:
    """Whom a step is about: one training seed of a variant, or a policy that is not trained."""

    name: str
    seed: int | None = None

    @property
    def folder(self) -> str:
        if self.seed is not None:
            return f"{self.name}-{self.seed}"
        if re.fullmatch(r"[a-z][a-z-]*", self.name):
            return self.name
        digest = hashlib.sha256(self.name.encode()).hexdigest()[:6]
        return f"{re.sub(r'[^A-Za-z0-9]+', '_', self.name)[:40]}_{digest}"

    @property
    def policy_name(self) -> str:
        """The name by which a run selects it."""
        return f"{self.name}@{self.seed}" if self.seed else self.name


@dataclass(frozen=True, eq=False)
class Task:
    subject: Subject
    step: str
    function: str  # "module:name" of a function from Work to Files, imported where it runs
    scenario: Scenario
    options: Mapping[str, Any]  # every setting that the result depends on, as JSON values
    needs: tuple[Task, ...] = ()
    seconds: float = 1.0  # a guess at its time on one core, to weigh progress
    source: Any = None  # a user's policy: saved weights, or a function

    @property
    def name(self) -> str:
        return f"{self.subject.folder}/{self.step}"

    @cached_property
    def key(self) -> str:
        """Changes whenever anything that the result depends on does."""
        needs = [task.key for task in self.needs]
        inputs = [self.name, self.scenario.fingerprint, dict(self.options), needs]
        return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:12]


def _ignore(fraction: float, point: Mapping[str, float] | None = None) -> None:
    """The default report."""


@dataclass(frozen=True)
class Work:
    """What a step's function is given."""

    task: Task
    inputs: Mapping[str, Files] = field(default_factory=dict)  # by the step that made them
    report: Callable[..., object] = _ignore
    """Takes the fraction done, and optionally a new point of the learning curve."""

    @property
    def scenario(self) -> Scenario:
        return self.task.scenario

    @property
    def options(self) -> Mapping[str, Any]:
        return self.task.options


def execute(work: Work) -> dict[str, bytes]:
    """Run a task, here or on a cluster. One thread, so that the result is the same anywhere."""
    from threadpoolctl import threadpool_limits

    function = resolve_name(work.task.function)
    with threadpool_limits(1):
        return dict(function(work))


def to_json(value: Any) -> bytes:
    return json.dumps(value, allow_nan=False, separators=(",", ":")).encode()
