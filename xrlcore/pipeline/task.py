"""One unit of a study's work. It takes bytes and returns bytes, so it can run on any machine."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pkgutil import resolve_name
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from xrlcore.pipeline.storage.format_1 import is_implied
from xrlcore.pipeline.storage.keys import step_key
from xrlcore.policies.registry import PolicyKind, PolicyName
from xrlcore.sim.scenario import Scenario

if TYPE_CHECKING:
    from xrlcore.sim.policy import Policy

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
        return str(PolicyName(self.name, self.seed))


class Output(NamedTuple):
    """What a step's function returns."""

    result: object = None  # of the step's type; saved as JSON
    files: Files = MappingProxyType({})  # any others


@dataclass(frozen=True, eq=False)
class Task:
    """One step for one subject. `steps.step.Step` describes the fields that come from there."""

    subject: Subject
    step: str
    function: str | Callable[[Work], Output]
    scenario: Scenario
    options: Mapping[str, Any]
    needs: tuple[Task, ...]
    seconds: float
    result_file: str
    is_thinned: bool
    kind: PolicyKind
    policy: Policy | None  # a user's own, which cannot be built from its name

    @property
    def name(self) -> str:
        return f"{self.subject.folder}/{self.step}"

    @cached_property
    def key(self) -> str:
        """Changes whenever anything that the result depends on does."""
        plain = to_jsonable_python(dict(self.options))
        for name, value in self.options.items():
            if isinstance(value, BaseModel):  # so that a new field leaves the keys as they were
                plain[name] = value.model_dump(mode="json", exclude_defaults=True)
        options = {name: value for name, value in plain.items() if not is_implied(value)}
        return step_key(self.name, self.scenario, options, [task.key for task in self.needs])


def _ignore(fraction: float, point: Mapping[str, float] | None = None) -> None:
    """The default report."""


@dataclass(frozen=True)
class Work:
    """What a step's function is given."""

    task: Task
    inputs: Mapping[str, Files] = field(default_factory=dict)  # by the step that made them
    report: Callable[..., object] = _ignore
    """Takes the fraction done, and optionally a new point of the learning curve."""
    keep: Callable[[bytes], object] = lambda state: None
    """Takes all that a long step needs to carry on, should it be interrupted."""
    kept: bytes | None = None
    """The last of those, if it was."""

    @property
    def scenario(self) -> Scenario:
        return self.task.scenario

    @property
    def options(self) -> Mapping[str, Any]:
        return self.task.options


def resolved(function: str | Callable[..., Any]) -> Callable[..., Any]:
    """A function, or the one that "module:name" names."""
    return resolve_name(function) if isinstance(function, str) else function


def perform(work: Work) -> dict[str, bytes]:
    """A task's files."""
    result, files = resolved(work.task.function)(work)
    return dict(files) if result is None else {**files, work.task.result_file: to_json(result)}


def execute(work: Work) -> dict[str, bytes]:
    """Perform a task in a worker. One thread, so that the result is the same anywhere."""
    from threadpoolctl import threadpool_limits

    resolved(work.task.function)  # the limit reaches only libraries that are loaded
    with threadpool_limits(1):
        return perform(work)


def to_json(value: Any) -> bytes:
    return json.dumps(to_jsonable_python(value), allow_nan=False, separators=(",", ":")).encode()
