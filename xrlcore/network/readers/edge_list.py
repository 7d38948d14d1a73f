"""A table of links, and in a workbook perhaps a table of nodes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from xrlcore.inputs.columns import (
    FIBRES,
    GSNR,
    LABEL,
    LATITUDE,
    LENGTH,
    LONGITUDE,
    NODE_ID,
    SOURCE,
    TARGET,
    Column,
    Match,
    squeeze,
)
from xrlcore.inputs.headers import find_table, require_table
from xrlcore.inputs.notes import note
from xrlcore.inputs.sheets import Sheet, is_comment, open_sheets
from xrlcore.inputs.table import Table
from xrlcore.network.readers import gnpy_workbook
from xrlcore.network.readers.draft import MOST_EDGES, Draft
from xrlcore.network.readers.gnpy_workbook import SITE_TYPE, WEST_LENGTH
from xrlcore.text import some

_X, _Y = Column("x"), Column("y")


def read_edge_list(path: Path) -> Draft:
    sheets = open_sheets(path, MOST_EDGES)
    for sheet in sheets:
        gnpy_workbook.name_west_columns(sheet)
    ends, optional = (SOURCE, TARGET), (LENGTH, WEST_LENGTH, FIBRES, GSNR)
    table = (
        find_table(sheets, ends, optional, titles="edge|link")
        or _without_header(sheets)
        or require_table(sheets, ends)
    )
    rows, draft = table.read(), Draft(path.stem, path.name)
    pairs = list(zip(rows.names(SOURCE), rows.names(TARGET), strict=True))
    names = list(dict.fromkeys(name for pair in pairs for name in pair))

    types = {}
    if nodes := _node_table([s for s in sheets if s.title and s is not table.sheet]):
        types = _add_listed_nodes(nodes, draft)
    else:
        _add_named_nodes(names, draft)
    ids = _ids(names, draft)

    east, west = rows.numbers(LENGTH, optional=True), rows.numbers(WEST_LENGTH, optional=True)
    kms = np.fmin(east, west)
    if unequal := [" – ".join(pairs[at]) for at in np.flatnonzero(abs(east - west) > 1e-6)]:
        draft.notes.append(f"Kept the shorter of the east and west lengths: {some(unequal)}.")
    fibres, gsnrs = rows.numbers(FIBRES, optional=True), rows.numbers(GSNR, optional=True)
    for at, (a, b) in enumerate(pairs):
        place = table.sheet.place(rows.numbering[at])
        draft.add_edge(ids[a], ids[b], kms[at], place, fibres[at], gsnrs[at])
    gnpy_workbook.join_spans(draft, gnpy_workbook.line_sites(types, table.headers))
    if LENGTH not in table:
        draft.unused = dict.fromkeys(table.skipped)
    return draft


def _without_header(sheets: Sequence[Sheet]) -> Table | None:
    """Rows of two nodes and a length from the first line on, as FUSION writes them."""
    for sheet in sheets:
        rows = [row for row in sheet.head if any(row) and not is_comment(row[0] + " ")]
        if rows and all(_is_link(row) for row in rows):
            note(f"{sheet.where}: it has no header, so it was read as source, target, km.")
            columns = (SOURCE, TARGET, LENGTH)
            found = {column: Match(at, column.name, "") for at, column in enumerate(columns)}
            start = sheet.head.index(rows[0])
            return Table(sheet, [column.name for column in columns], start, start, found)
    return None


def _is_link(row: list[str]) -> bool:
    three_cells = len(row) >= 3 and all(row[:3]) and not any(row[3:])
    return three_cells and row[0] != row[1] and bool(re.fullmatch(r"\d[\d.,]*", row[2]))


def _node_table(sheets: list[Sheet]) -> Table | None:
    details, titles = (LONGITUDE, LATITUDE, _X, _Y, SITE_TYPE), "node|site"
    # A sheet of remarks may have a column "name" too, so it takes a title or coordinates.
    titled = [sheet for sheet in sheets if re.search(titles, sheet.title, re.IGNORECASE)]
    return (
        find_table(titled, (NODE_ID,), (LABEL, *details))
        or find_table(titled, (LABEL,), details)
        or find_table(sheets, (NODE_ID, LONGITUDE, LATITUDE), (LABEL, SITE_TYPE), titles)
        or find_table(sheets, (LABEL, LONGITUDE, LATITUDE), (SITE_TYPE,), titles)
    )


def _add_listed_nodes(table: Table, draft: Draft) -> dict[str, str]:
    """Returns each one's type of site."""
    rows = table.read()
    ids, labels = rows.names(NODE_ID if NODE_ID in table else LABEL), rows.names(LABEL, True)
    numbers = (rows.numbers(column, optional=True) for column in (LONGITUDE, LATITUDE, _X, _Y))
    for name, label, row, *point in zip(ids, labels, rows.numbering, *numbers, strict=True):
        draft.add_node(name, label, point[:2], point[2:], table.sheet.place(row))
    return dict(zip(ids, rows.names(SITE_TYPE, optional=True), strict=True))


def _add_named_nodes(names: Sequence[str], draft: Draft) -> None:
    spellings = {name.casefold(): name for name in reversed(names)}
    own = [name for name in names if spellings[name.casefold()] == name]
    # Numbered nodes keep their order, which a matrix without names relies on.
    numbered = all(name.isdecimal() and len(name) < 20 for name in own)
    for name in sorted(own, key=int) if numbered else own:
        draft.add_node(name)
    if respelt := [name for name in names if name not in draft.sites]:
        draft.notes.append(f"Names that differ only in letter case are one node: {some(respelt)}.")
    plain = Counter(squeeze(name) for name in draft.sites)
    if alike := [name for name in draft.sites if plain[squeeze(name)] > 1]:
        note(f"{draft.where}: these names look alike, but are different nodes: {some(alike)}.")


def _ids(names: Iterable[str], draft: Draft) -> dict[str, str]:
    """The node that each name means: by id, or else by a label that only one node has."""
    labels = Counter(site.label.casefold() for site in draft.sites.values())
    known = {site.label.casefold(): name for name, site in draft.sites.items()}
    known = {label: name for label, name in known.items() if labels[label] == 1}
    known |= {name.casefold(): name for name in draft.sites} | {n: n for n in draft.sites}
    return {name: known.get(name) or known.get(name.casefold(), name) for name in names}
