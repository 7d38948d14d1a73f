"""A study's charts and tables as files for a paper: PDF, SVG, CSV and LaTeX."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from xrlcore.files import FileKind, check_output, write_atomically
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.plots.export import chart_data, to_column_svg, to_csv, to_latex, to_pdf
from xrlcore.progress import Progress, part, silent
from xrlcore.report.parts import Chart, Table
from xrlcore.report.study.page import chapters, measure_what_lacks
from xrlcore.report.study.sections.paper_figures import paper_figures

_KINDS = {
    ".pdf": FileKind("a figure", (".pdf",), b"%PDF"),
    ".svg": FileKind("a figure", (".svg",), b"<svg"),
    ".tex": FileKind("a table", (".tex",), b"\\begin{table"),
    ".csv": FileKind("a figure's data", (".csv",), "\ufeff".encode()),
}


def write_figures(measured: Measurements, folder: Path, progress: Progress = silent) -> list[Path]:
    """The paper's three figures by its own method, and everything in the report.

    Nothing is written unless every file can be: only earlier figures are replaced.
    """
    measure_what_lacks(measured)
    found = dict(_named_parts(measured, part(progress, 0, 2)))
    files: dict[Path, bytes] = {}
    for index, (name, figure) in enumerate(found.items()):
        files |= {folder / f"{name}{suffix}": data for suffix, data in _files(figure).items()}
        part(progress, 1, 2)((index + 1) / len(found))
    for path in files:
        check_output(path, _KINDS[path.suffix])
    for path, data in files.items():
        write_atomically(path, data)
    return list(files)


def _named_parts(measured: Measurements, progress: Progress) -> Iterator[tuple[str, Chart | Table]]:
    """Under names that are safe as file names, and that differ."""
    sections = [one for chapter in chapters(measured).values() for one in chapter]
    parts = [*paper_figures(measured, progress), *(p for one in sections for p in one.parts)]
    names: list[str] = []
    for figure in parts:
        if isinstance(figure, Chart | Table):
            name = re.sub(r"[^a-z0-9]+", "-", figure.name.lower()).strip("-")[:60]
            names.append(name)
            yield (name if names.count(name) == 1 else f"{name}-{names.count(name)}"), figure


def _files(figure: Chart | Table) -> dict[str, bytes]:
    if isinstance(figure, Table):
        rows = pd.DataFrame(figure.rows)
        return {".tex": to_latex(rows, figure.caption).encode(), ".csv": to_csv(rows)}
    svg = to_column_svg(figure.figure)
    return {".pdf": to_pdf(svg), ".svg": svg.encode(), ".csv": to_csv(chart_data(figure.figure))}
