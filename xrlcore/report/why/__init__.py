"""The answer to "why" as sections. The Why page, `xrl why` and the offline file all show these.

A section holds whatever its findings have so far, and is None where it would say nothing.
"""

from __future__ import annotations

from collections.abc import Callable

from xrlcore.diagnosis.findings import Findings
from xrlcore.report.parts import Section
from xrlcore.report.why import details, summary
from xrlcore.report.why.choices import Choices
from xrlcore.report.why.reasons import own_reasons

Builder = Callable[[Findings, Choices], Section | None]

SUMMARY: tuple[Builder, ...] = (
    summary.verdict,
    summary.blame,
    summary.pictures,
    summary.in_the_way,
    summary.remedies,
)

DETAILS: dict[str, tuple[str, Builder]] = {
    "routes": (details.ROUTES, details.routes),
    "links": (details.LINKS, details.links),
    "opinions": (details.OPINIONS, details.second_opinions),
    "reasons": (details.REASONS, own_reasons),
    "fork": (details.FORK, details.fork),
}
"""By name, with its title: the page builds one only when it is unfolded."""


def details_of(findings: Findings) -> list[str]:
    """Those of `DETAILS` that have something to say about this decision."""
    diagnosis = findings.diagnosis
    applies = {
        "routes": bool(diagnosis.checks),
        "links": diagnosis.moment.verdict == "no_room",
        "reasons": diagnosis.has_traffic or not diagnosis.moment.policy.uses_features,
        "fork": findings.can_fork,
    }
    return [name for name in DETAILS if applies.get(name, True)]


def answer(findings: Findings, choices: Choices) -> list[Section]:
    """Every section, the verdict first."""
    builders = [*SUMMARY, *(DETAILS[name][1] for name in details_of(findings))]
    sections = list(filter(None, (build(findings, choices) for build in builders)))
    if not findings.full and findings.diagnosis.has_traffic:
        slow = (
            "The long run, other policies' own runs, the surrogate, and whether the choice paid. "
            "Add --full for these."
        )
        sections.append(Section("Left out", slow))
    return sections
