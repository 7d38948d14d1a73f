"""One decision of a run, and everything about it that the present state tells."""

from __future__ import annotations

from functools import cached_property

from xrlcore.diagnosis.demands import sold_rates
from xrlcore.diagnosis.obstacles import Obstacles
from xrlcore.diagnosis.remedies import Lower, Remedies
from xrlcore.diagnosis.text.verdict import Verdict, verdict
from xrlcore.errors import A_RUN, check_type
from xrlcore.pipeline.runs import Run
from xrlcore.progress import Progress, silent


class Diagnosis(Obstacles):
    """Request `number` of a run. `progress` follows the replay up to it."""

    def __init__(self, run: Run, number: int, progress: Progress = silent) -> None:
        check_type("run", run, Run, A_RUN)
        self.run, self.replay = run, run.replay()
        super().__init__(self.replay.moment(number, progress))
        self.remedies = Remedies(self)

    @cached_property
    def verdict(self) -> Verdict:
        return verdict(self)

    @property
    def has_traffic(self) -> bool:
        """Without traffic there is no long run, no future, and no usual state to compare with."""
        return self.replay.traffic.length != 0

    @cached_property
    def lower_rate(self) -> Lower | None:
        """The highest rate below the request's that is sold here, and fits now."""
        return self.remedies.lower_among(sold_rates(self.run))

    def state_csv(self) -> bytes:
        """What was lit just before the decision, as a `lightpaths` table whose time 0 is then."""
        from xrlcore.network.tables.lightpaths import lightpaths_csv  # slow to import

        lit = self.moment.before.inventory(self.moment.arrival)
        return lightpaths_csv(self.network.topology, lit)

    @property
    def command(self) -> str:
        return self.run.command("why", "--request", str(self.moment.number))

    def __repr__(self) -> str:
        return f"<Diagnosis of request {self.moment.number}: {self.moment.verdict}>"

    def _repr_html_(self) -> str:
        from xrlcore.report.notebook import diagnosis_html

        return diagnosis_html(self)
