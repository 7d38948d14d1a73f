"""One decision of a run, and everything about it that the present state tells."""

from __future__ import annotations

from functools import cached_property

from xrlcore.diagnosis.blockers import Miss, Occupancy, fewest_blockers
from xrlcore.diagnosis.causes import check_routes
from xrlcore.diagnosis.remedies import Remedies
from xrlcore.diagnosis.text.verdict import verdict_of
from xrlcore.pipeline.runs import Run
from xrlcore.progress import Progress, silent


class Diagnosis:
    """Request `number` of a run. `progress` follows the replay up to it."""

    def __init__(self, run: Run, number: int, progress: Progress = silent) -> None:
        self.run, self.replay = run, run.replay()
        self.moment = self.replay.moment(number, progress)
        self.network = self.moment.network
        self.checks = check_routes(self.moment)
        self.verdict = verdict_of(self.moment, self.checks)
        self.occupancy = Occupancy(self.moment.before)
        self.remedies = Remedies(self.moment, self.checks, self.occupancy)

    @cached_property
    def misses(self) -> list[Miss | None]:
        """Each route's nearest miss. That of a route with room is its first fit."""
        return [self.occupancy.nearest_miss(x, check) for x, check in enumerate(self.checks)]

    @property
    def nearest(self) -> Miss | None:
        """The fewest lightpaths whose removal lets the request in, and where it then goes."""
        return fewest_blockers(self.misses)

    @property
    def focus(self) -> int:
        """The route to look at first: the one picked, or else the one that came nearest."""
        if self.moment.verdict != "no_room" and self.moment.action < len(self.checks):
            return self.moment.action
        return self.nearest.choice if self.nearest else 0

    def in_the_way(self, x: int) -> Miss | None:
        """Route x's nearest miss; or, if it has room, whatever kept the request off the first."""
        if not self.checks:
            return None
        first = self.misses[0]
        return first if self.checks[x].fits and first and first.blockers else self.misses[x]

    @property
    def command(self) -> str:
        return self.run.command("why", "--request", str(self.moment.number))


def early_step(run: Run) -> int | None:
    """The training step of a checkpoint from before the final agent; None for other policies."""
    study = run.open_study()
    return study.locate(run.policy)[1] if study else None
