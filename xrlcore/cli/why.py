"""`xrl why`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Option

from xrlcore.cli.options import (
    DoOption,
    JsonOption,
    PageOption,
    PolicyOption,
    ScenarioArgument,
    SeedOption,
    SetOption,
    StudyOption,
    TraceOption,
)
from xrlcore.cli.output import print_json, print_section, progress_bar, say
from xrlcore.errors import InputError
from xrlcore.files import PAGE, write_atomically


def why(
    scenario: ScenarioArgument,
    policy: PolicyOption = "ksp-ff",
    request: Annotated[int | None, Option(help="The request's number, counted from 0.")] = None,
    demand: Annotated[
        tuple[str, str, float] | None,
        Option(
            metavar="SRC DST GBPS",
            help="Ask about a demand of your own: at time 0, or in the place of --request.",
        ),
    ] = None,
    seed: SeedOption = 0,
    trace: TraceOption = None,
    do: DoOption = None,
    full: Annotated[
        bool,
        Option(
            "--full",
            help="Add the slow parts: the long run, other policies from request 0, "
            "the surrogate, and whether the choice paid.",
        ),
    ] = False,
    html: PageOption = None,
    save_state: Annotated[
        Path | None,
        Option(metavar="FILE.csv", help="Also write what is lit, as a `lightpaths` table."),
    ] = None,
    overrides: SetOption = None,
    study: StudyOption = None,
    as_json: JsonOption = False,
) -> None:
    """Explain one decision: its cause, what was in the way, and what would have helped."""
    from xrlcore.diagnosis.demands import check_what_ifs, with_demand
    from xrlcore.diagnosis.diagnosis import Diagnosis
    from xrlcore.diagnosis.export import as_json as export
    from xrlcore.diagnosis.findings import Findings, at_once
    from xrlcore.pipeline.runs import Run
    from xrlcore.report.why import Choices, answer

    if request is None and demand is None:
        raise InputError("Say what to explain: --request N, or --demand SRC DST GBPS.")
    run = Run(scenario, policy, seed, tuple(overrides or ()), study, trace, do or ())
    if demand:
        check_what_ifs(run, request)
        run = with_demand(run, *demand, request)
    if html:
        run.check_output(html, PAGE)
    if save_state:
        from xrlcore.network.tables.lightpaths import INVENTORY

        run.check_output(save_state, INVENTORY)
    with progress_bar("Replaying") as progress:
        diagnosis = Diagnosis(run, request or 0, progress)
    if save_state:
        write_atomically(save_state, diagnosis.state_csv())
    choices = Choices()
    with progress_bar("Investigating") as progress:
        findings = Findings(diagnosis, at_once(progress), full)
        result = export(findings) if as_json else answer(findings, choices)
        if html:
            from xrlcore.report.why.page import decision_page

            write_atomically(html, decision_page(findings, choices).encode())
    if isinstance(result, dict):
        print_json(result)
    else:
        say(f"Request {diagnosis.moment.number:,}, {run.policy}: {diagnosis.moment.verdict}")
        for section in result:
            print_section(section)
