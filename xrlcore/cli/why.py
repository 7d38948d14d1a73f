"""`xrl why`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
from xrlcore.cli.output import print_json, print_table, progress_bar, say
from xrlcore.files import PAGE, write_atomically

if TYPE_CHECKING:
    from xrlcore.diagnosis.findings import Findings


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
            help="Add the slow parts: the other policies from request 0, single features, "
            "the surrogate, and whether the choice paid.",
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
    from xrlcore.diagnosis.findings import investigate
    from xrlcore.pipeline.runs import Run
    from xrlcore.sim.interventions import Intervention

    events = tuple(map(Intervention.parse, do or ()))
    run = Run(scenario, policy, seed, tuple(overrides or ()), study, trace, events)
    if html:
        run.check_output(html, PAGE)
    with progress_bar("Replaying") as progress:
        diagnosis = Diagnosis(run, request, progress)
    with progress_bar("Investigating") as progress:
        findings = investigate(diagnosis, full, progress)
        answer = export(findings) if as_json else None  # this and the page ask the policy again
        if html:
            from xrlcore.report.decision import decision_page

            write_atomically(html, decision_page(findings).encode())
    if as_json:
        print_json(answer)
    else:
        _print(findings)


def _print(findings: Findings) -> None:
    from xrlcore.diagnosis.forks import has_choice
    from xrlcore.diagnosis.text.blockers import blocker_rows, blockers_sentence
    from xrlcore.diagnosis.text.costs import cost_rows
    from xrlcore.diagnosis.text.forks import NO_CHOICE, fork_method, fork_rows, fork_sentence
    from xrlcore.diagnosis.text.opinions import opinion_rows, opinions_sentence
    from xrlcore.diagnosis.text.reasons import contrast, reason_rows, reasons
    from xrlcore.diagnosis.text.remedies import instant_advice, searched_advice
    from xrlcore.diagnosis.text.routes import route_rows, unlisted_note
    from xrlcore.diagnosis.text.what_if import early_note, what_if_sentence

    diagnosis = findings.diagnosis
    moment, miss = diagnosis.moment, diagnosis.in_the_way(diagnosis.focus)
    say(f"Request {moment.number:,}, {diagnosis.run.policy}: {moment.verdict}")
    say(diagnosis.verdict)
    for note in (early_note(diagnosis.run), what_if_sentence(diagnosis.run, moment.number)):
        if note:
            say(note)
    _table(route_rows(diagnosis))
    if note := unlisted_note(diagnosis):
        say(f"{note}\n")
    say(f"In the way: {blockers_sentence(diagnosis, miss)}")
    _table(blocker_rows(diagnosis, miss))
    say("Remedies, each verified on a copy of the network:")
    for advice in (*instant_advice(diagnosis), *searched_advice(diagnosis)):
        say(f"  {advice.title}{' (hindsight)' * advice.hindsight}: {advice.text}")
    opinions = moment, findings.opinions, findings.replayed
    say(f"\nSecond opinions: {opinions_sentence(*opinions)}")
    _table(opinion_rows(*opinions))
    for title, values in (("Reasons", findings.groups), ("By feature", findings.features)):
        if values:
            explained = reasons(moment, values)
            say(f"{title}: {explained.sentence}\n{contrast(moment, values)}".strip())
            _table(reason_rows(explained))
    if findings.surrogate:
        say(f"{findings.surrogate.agreement}\n")
    if findings.costs:
        say(f"Reasons: {findings.costs.sentence()}")
        _table(cost_rows(findings.costs))
    if findings.fork:
        say(f"Did the choice pay? {fork_sentence(moment, findings.fork)}")
        say(fork_method(findings.fork))
        _table(fork_rows(moment, findings.fork))
    elif not has_choice(moment):
        say(f"Did the choice pay? {NO_CHOICE}")
    if findings.replayed is None:
        say("Add --full to replay the other policies, explain single features and test the choice.")


def _table(rows: Sequence[Mapping[str, object]]) -> None:
    if rows:
        print_table(
            list(rows[0]), (["" if cell is None else cell for cell in row.values()] for row in rows)
        )
    else:
        say()
