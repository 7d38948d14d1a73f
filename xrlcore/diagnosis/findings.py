"""The slower parts of a diagnosis: replays, other policies, and Shapley values."""

from __future__ import annotations

import logging
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from xrlcore.attribution.shapley import Shapley
from xrlcore.diagnosis import forks
from xrlcore.diagnosis.conduct import blame, opinions, reasons
from xrlcore.diagnosis.conduct.long_run import LongRun, long_run
from xrlcore.diagnosis.conduct.opinions import Opinion
from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.diagnosis.obstacles.blockers import Miss
from xrlcore.errors import MissingLibraryError
from xrlcore.progress import Progress, silent

if TYPE_CHECKING:
    from xrlcore.attribution.imitation import Attribution

T = TypeVar("T")

Worker = Callable[[str, Callable[[Progress], Any], bool], Any]
"""From a label, a task, and whether it is quick: the task's result, or None if not yet ready."""


def at_once(progress: Progress = silent) -> Worker:
    return lambda label, task, quick: task(progress)


class Findings:
    """Each is worked out when it is first read.

    It is None if it does not apply, if `worker` does not have it yet, or if it is slow and the
    findings are not `full`.
    """

    def __init__(self, diagnosis: Diagnosis, worker: Worker, full: bool = True) -> None:
        self.diagnosis, self.full = diagnosis, full
        self.no_surrogate = ""  # why there is no surrogate, once it has been asked for
        self._worker = worker
        self._found: dict[str, Any] = {}

    def get(self, label: str, task: Callable[[Progress], T], quick: bool = False) -> T | None:
        """`label` says what is being done, and tells the tasks of one decision apart."""
        if label not in self._found:
            self._found[label] = self._worker(label, task, quick) if quick or self.full else None
        found: T | None = self._found[label]
        return found

    def placements(self, miss: Miss) -> list[blame.Placement | None] | None:
        label = f"Replaying the lightpaths in the way on Route {miss.choice + 1}"
        return self.get(label, partial(blame.placements, self.diagnosis, miss), quick=True)

    @property
    def long_run(self) -> LongRun | None:
        run, moment = self.diagnosis.run, self.diagnosis.moment
        if moment.accepted or not self.diagnosis.has_traffic:
            return None
        task = partial(long_run, run, moment.src, moment.dst)
        return self.get("Simulating this node pair in the long run", task)

    @property
    def opinions(self) -> list[Opinion] | None:
        """What the other policies do in this exact state."""
        run, moment = self.diagnosis.run, self.diagnosis.moment
        ask, names = partial(opinions.in_this_state, run, moment), opinions.other_policies(run)
        return self.get("Asking the other policies", lambda _: list(map(ask, names)), quick=True)

    @property
    def replayed(self) -> dict[str, Opinion] | None:
        """What they did on their own runs. One at a time, so that a slow one hides no other."""
        if not self.full or not self.diagnosis.has_traffic:
            return None
        run, number, found = self.diagnosis.run, self.diagnosis.moment.number, {}
        for name in opinions.other_policies(run):
            task = partial(opinions.from_the_start, run, number, name)
            if (opinion := self.get(f"Replaying {name} from request 0", task)) is None:
                break
            found[name] = opinion
        return found

    @property
    def groups(self) -> Shapley | None:
        return self._reasons("Weighing the routes", lambda _: reasons.by_group(self.diagnosis))

    @property
    def features(self) -> Shapley | None:
        label = "Weighing single features"
        return self._reasons(label, lambda _: reasons.by_feature(self.diagnosis))

    @property
    def surrogate(self) -> Attribution | None:
        label = "Asking the surrogate, which is fitted once"
        if not self.diagnosis.run.open_scenario().load:
            self.no_surrogate = "The surrogate is left out: it needs a 'load' to be fitted at."
            return None
        try:
            return self._reasons(label, partial(reasons.by_surrogate, self.diagnosis), quick=False)
        except MissingLibraryError as error:
            self._found[label], self.no_surrogate = None, f"The surrogate is left out. {error}"
            logging.getLogger("xrlcore").warning(self.no_surrogate)
            return None

    @property
    def can_fork(self) -> bool:
        """The policy had a choice to make, and there is traffic to follow it."""
        moment = self.diagnosis.moment
        return forks.has_choice(moment) and not moment.by_hand and self.diagnosis.has_traffic

    @property
    def fork(self) -> forks.Fork | None:
        replay, moment = self.diagnosis.replay, self.diagnosis.moment
        if not self.can_fork:
            return None
        label = "Running the same futures after each possible action"
        return self.get(label, lambda progress: forks.fork(replay, moment, progress=progress))

    def _reasons(self, label: str, task: Callable[[Progress], T], quick: bool = True) -> T | None:
        if not self.diagnosis.moment.policy.uses_features or not self.diagnosis.has_traffic:
            return None
        return self.get(label, task, quick)
