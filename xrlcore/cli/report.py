"""`xrl report`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from xrlcore.cli.options import JsonOption, ScenarioArgument, SetOption, StudyOption
from xrlcore.cli.output import print_json, progress_bar, say
from xrlcore.errors import InputError, quote
from xrlcore.files import write_atomically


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

    # So that a slip of the hand cannot overwrite a scenario, a trace or a manifest.
    if out.suffix.lower() not in (".html", ".htm") or out.is_dir():
        raise InputError(f"Bad value {quote(str(out))} for '--out': name an .html file.")
    run = Run(scenario, overrides=tuple(overrides or ()), study=study)
    run.check_study()
    with progress_bar("Writing the report") as progress:
        write_atomically(out, study_page(Measurements(run), progress).encode())
    if as_json:
        print_json({"out": str(out), "bytes": out.stat().st_size})
    else:
        say(f"Wrote {out}")
