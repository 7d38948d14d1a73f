"""`xrl why`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Option

from xrlcore.cli.options import (
    JsonOption,
    PolicyOption,
    ScenarioArgument,
    SeedOption,
    SetOption,
    StudyOption,
    TraceOption,
)
from xrlcore.cli.output import print_json, print_section, progress_bar, say
from xrlcore.files import PAGE, write_atomically


def why(
    scenario: ScenarioArgument,
    policy: PolicyOption,
    request: Annotated[int, Option(help="The request's number, counted from 0.")],
    seed: SeedOption = 0,
    trace: TraceOption = None,
    do: Annotated[
        list[str] | None,
        Option(
            metavar="INTERVENTION",
            help="What if: change:N:SRC:DST:GBPS, release:N:PLACED_BY, cut:N:NODE:NODE, "
            "repair:N:NODE:NODE or inject:N:SRC:DST:GBPS, just before request N. Repeatable.",
        ),
    ] = None,
    full: Annotated[
        bool,
        Option(
            "--full",
            help="Add the slow parts: the long run, other policies from request 0, single "
            "features, the surrogate, and whether the choice paid.",
        ),
    ] = False,
    html: Annotated[
        Path | None, Option(metavar="FILE.html", help="Also write one offline page.")
    ] = None,
    overrides: SetOption = None,
    study: StudyOption = None,
    as_json: JsonOption = False,
) -> None:
    """Explain one decision: its cause, what was in the way, and what would have helped."""
    from xrlcore.diagnosis.diagnosis import Diagnosis
    from xrlcore.diagnosis.export import as_json as export
    from xrlcore.diagnosis.findings import Findings, at_once
    from xrlcore.pipeline.runs import Run
    from xrlcore.report.why import Choices, answer
    from xrlcore.sim.interventions import Intervention

    events = tuple(map(Intervention.parse, do or ()))
    run = Run(scenario, policy, seed, tuple(overrides or ()), study, trace, events)
    if html:
        run.check_output(html, PAGE)
    with progress_bar("Replaying") as progress:
        diagnosis = Diagnosis(run, request, progress)
    choices = Choices()
    with progress_bar("Investigating") as progress:
        findings = Findings(diagnosis, at_once(progress), full)
        result = export(findings) if as_json else answer(findings, choices)
        if html:
            from xrlcore.report.decision import decision_page

            write_atomically(html, decision_page(findings, choices).encode())
    if isinstance(result, dict):
        print_json(result)
    else:
        say(f"Request {request:,}, {run.policy}: {diagnosis.moment.verdict}")
        for section in result:
            print_section(section)
