"""One decision as one offline page."""

from __future__ import annotations

from xrlcore.diagnosis import comparisons, wording
from xrlcore.diagnosis.findings import Findings
from xrlcore.diagnosis.forks import has_choice
from xrlcore.report.render import render


def decision_page(findings: Findings) -> str:
    """The page holds whichever of the slow findings are there."""
    return render(
        "decision.html",
        findings=findings,
        wording=wording,
        comparisons=comparisons,
        had_choice=has_choice(findings.diagnosis.moment),
    )
