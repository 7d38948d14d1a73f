"""The record that describes a step of a study."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from pydantic import TypeAdapter

if TYPE_CHECKING:
    from xrlcore.pipeline.settings import StudySettings
    from xrlcore.pipeline.task import Files, Output, Subject, Work
    from xrlcore.policies.registry import PolicyKind
    from xrlcore.sim.scenario import Scenario

R = TypeVar("R")


@dataclass(frozen=True)
class Scope:
    """One policy in one study: all that a step's options and its time may depend on."""

    scenario: Scenario
    settings: StudySettings
    subject: Subject
    kind: PolicyKind

    @property
    def is_explained(self) -> bool:
        is_asked_for = self.subject.seed is not None or self.subject.name in self.settings.policies
        return is_asked_for and self.kind.reads_features

    def simulating(self, requests: float) -> float:
        """The seconds that the policy takes for this many requests."""
        return requests * self.kind.microseconds(self.scenario) / 1e6


@dataclass(frozen=True, eq=False)
class Step(Generic[R]):
    name: str
    description: str
    function: str | Callable[[Work], Output]
    """Or its "module:name", which is imported where it runs."""
    result: type[R] | None
    """The type of its JSON file."""
    options: Callable[[Scope], Mapping[str, Any]] = lambda scope: {}
    """Every setting that its result depends on."""
    applies: Callable[[Scope], bool] = lambda scope: True
    needs: tuple[str, ...] = ("train",)
    """Earlier steps whose files it reads, of those that apply to the policy."""
    seconds: Callable[[Scope], float] = lambda scope: 1
    """A guess at its time on one core."""
    version: int = 1
    """Raise it when the function changes what it computes, so that old results are redone."""
    file: str = ""
    """Of its result. By default NAME.json."""
    command: tuple[str, ...] = ()
    """If it has an `xrl` command of its own: the steps that this does."""
    is_thinned: Callable[[Subject], bool] = lambda subject: False
    """A lean study keeps only its JSON."""
    columns: Callable[[R], Mapping[str, str]] | None = None
    """For a step with no view of its own: its result as a row of a table in the report."""
    doing: str = "examining"
    """Stands before a policy's name in a report of progress."""

    @property
    def result_file(self) -> str:
        return self.file or f"{self.name}.json"

    def read(self, files: Files) -> R:
        return self._adapter.validate_json(files[self.result_file])

    @cached_property
    def _adapter(self) -> TypeAdapter[R]:
        assert self.result is not None
        return TypeAdapter(self.result)
