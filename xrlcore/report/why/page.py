"""One decision as one offline page."""

from __future__ import annotations

from xrlcore.diagnosis.findings import Findings
from xrlcore.report.render import render
from xrlcore.report.why import Choices, answer


def decision_page(findings: Findings, choices: Choices) -> str:
    verdict, *sections = answer(findings, choices)
    return render("decision.html", diagnosis=findings.diagnosis, verdict=verdict, sections=sections)
