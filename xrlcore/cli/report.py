"""`xrl report`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from xrlcore.cli.options import JsonOption, ScenarioArgument, SetOption, StudyOption
from xrlcore.cli.output import print_json, progress_bar, say
from xrlcore.files import PAGE, write_atomically


def report(
    scenario: ScenarioArgument,
    out: Annotated[Path, Option(metavar="FILE.html", help="The page to write.")],
    study: StudyOption = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a study as one offline page. Without a study, compare the heuristics."""
    from xrlcore.pipeline.evidence.measurements import Measurements
    from xrlcore.pipeline.runs import Run
    from xrlcore.report.study import study_page

    run = Run(scenario, overrides=tuple(overrides or ()), study=study)
    run.check_output(out, PAGE)
    run.check_study()
    with progress_bar("Writing the report") as progress:
        write_atomically(out, study_page(Measurements(run), progress).encode())
    if as_json:
        print_json({"out": str(out), "bytes": out.stat().st_size})
    else:
        say(f"Wrote {out}")
