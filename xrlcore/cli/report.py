"""`xrl report`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from xrlcore.cli.options import JsonOption, ScenarioArgument, SetOption, StudyOption
from xrlcore.cli.output import print_json, progress_bar, say
from xrlcore.errors import InputError
from xrlcore.files import PAGE, write_atomically


def report(
    scenario: ScenarioArgument,
    out: Annotated[Path | None, Option(metavar="FILE.html", help="The page to write.")] = None,
    figures: Annotated[
        Path | None,
        Option(
            metavar="DIR", help="Write the charts as PDF, SVG and CSV, and the tables as LaTeX."
        ),
    ] = None,
    study: StudyOption = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a study as an offline page, or as figures. Without a study, compare the heuristics."""
    from xrlcore.pipeline.evidence.measurements import Measurements
    from xrlcore.pipeline.runs import Run
    from xrlcore.report.study.figures import write_figures
    from xrlcore.report.study.page import study_page

    if out is None and figures is None:
        raise InputError("Say what to write: --out FILE.html, --figures DIR, or both.")
    run = Run(scenario, overrides=tuple(overrides or ()), study=study)
    if out:
        run.check_output(out, PAGE)
    run.check_study()
    measured, written = Measurements(run), dict[str, object]()
    if out:
        with progress_bar("Writing the report") as progress:
            write_atomically(out, study_page(measured, progress).encode())
        written |= {"out": str(out), "bytes": out.stat().st_size}
    if figures:
        with progress_bar("Drawing the figures") as progress:
            written["figures"] = [str(path) for path in write_figures(measured, figures, progress)]
    if as_json:
        print_json(written)
    else:
        say(f"Wrote {' and '.join(str(path) for path in (out, figures) if path)}")
