"""One decision of a run, and everything about it that the present state tells."""

from __future__ import annotations

from xrlcore.diagnosis.obstacles import Obstacles
from xrlcore.diagnosis.remedies import Remedies
from xrlcore.diagnosis.text.verdict import verdict
from xrlcore.pipeline.runs import Run
from xrlcore.progress import Progress, silent


class Diagnosis(Obstacles):
    """Request `number` of a run. `progress` follows the replay up to it."""

    def __init__(self, run: Run, number: int, progress: Progress = silent) -> None:
        self.run, self.replay = run, run.replay()
        super().__init__(self.replay.moment(number, progress))
        self.verdict = verdict(self)
        self.remedies = Remedies(self.moment, self.checks, self.occupancy)

    @property
    def command(self) -> str:
        return self.run.command("why", "--request", str(self.moment.number))


def early_step(run: Run) -> int | None:
    """The training step of a checkpoint from before the final agent; None for other policies."""
    study = run.open_study()
    return study.locate(run.policy)[1] if study else None
