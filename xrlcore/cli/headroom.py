"""`xrl headroom`."""

from __future__ import annotations

from typing import Annotated

from typer import Option

from xrlcore.cli.options import (
    DoOption,
    JsonOption,
    PolicyOption,
    ScenarioArgument,
    SeedOption,
    SetOption,
    StudyOption,
    TraceOption,
)
from xrlcore.cli.output import print_json, print_table, progress_bar, say

_ROWS = 30


def headroom(
    scenario: ScenarioArgument,
    request: Annotated[
        int | None, Option(help="Look just before this request. Default: at time 0.")
    ] = None,
    policy: PolicyOption = "ksp-ff",
    seed: SeedOption = 0,
    trace: TraceOption = None,
    do: DoOption = None,
    overrides: SetOption = None,
    study: StudyOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the highest bit rate that each node pair can still get."""
    from xrlcore.diagnosis.demands import check_what_ifs
    from xrlcore.diagnosis.headroom import headroom as measure
    from xrlcore.diagnosis.headroom import headroom_json
    from xrlcore.diagnosis.text.headroom import METHOD, headroom_rows, headroom_sentence
    from xrlcore.pipeline.runs import Run

    run = Run(scenario, policy, seed, tuple(overrides or ()), study, trace, do or ())
    check_what_ifs(run, request)
    with progress_bar("Replaying") as progress:
        found = measure(run, request, progress)
    if as_json:
        print_json({"policy": policy, "request": request, **headroom_json(found)})
        return
    say(headroom_sentence(found, request))
    rows = headroom_rows(found, _ROWS)
    print_table(list(rows[0]), [list(row.values()) for row in rows])
    say(METHOD)
    if len(found.pairs()) > _ROWS:
        say(f"These are the {_ROWS} tightest pairs; --json lists all.")
