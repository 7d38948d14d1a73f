"""A table of links, and in a workbook perhaps a table of nodes."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from xrlcore.inputs.columns import (
    LABEL,
    LATITUDE,
    LENGTH,
    LONGITUDE,
    NODE_ID,
    SOURCE,
    TARGET,
    Column,
    squeeze,
)
from xrlcore.inputs.sheets import Sheet, open_sheets
from xrlcore.inputs.table import Table, find_table, require_table
from xrlcore.network.readers.draft import MOST_EDGES, Draft
from xrlcore.text import some

_X, _Y = Column("x"), Column("y")


def read_edge_list(path: Path) -> Draft:
    sheets = open_sheets(path, MOST_EDGES)
    table = require_table(sheets, (SOURCE, TARGET), (LENGTH,), titles="edge|link")
    rows, draft = table.read(), Draft(path.stem, path.name)
    ends = list(zip(rows.names(SOURCE), rows.names(TARGET), strict=True))
    names = dict.fromkeys(name for pair in ends for name in pair)

    if nodes := _node_table([s for s in sheets if s.title and s is not table.sheet]):
        _add_nodes(nodes, draft)
    else:
        spellings = {name.casefold(): name for name in reversed(names)}
        own = [name for name in names if spellings[name.casefold()] == name]
        # Numbered nodes keep their order, which a matrix without names relies on.
        numbered = all(name.isdecimal() and len(name) < 20 for name in own)
        for name in sorted(own, key=int) if numbered else own:
            draft.add_node(name)

    known = {site.label.casefold(): name for name, site in draft.sites.items()}
    labels = [site.label.casefold() for site in draft.sites.values()]
    known = {label: name for label, name in known.items() if labels.count(label) == 1}
    known |= {name.casefold(): name for name in draft.sites} | {n: n for n in draft.sites}
    ids = {name: known.get(name) or known.get(name.casefold(), name) for name in names}
    if not nodes and (respelt := [name for name in names if ids[name] != name]):
        draft.notes.append(f"Names that differ only in letter case are one node: {some(respelt)}.")
    if not nodes:
        plain = Counter(squeeze(name) for name in draft.sites)
        if alike := [name for name in draft.sites if plain[squeeze(name)] > 1]:
            draft.notes.append(f"These names look alike, but are different nodes: {some(alike)}.")

    for (a, b), km, row in zip(ends, rows.numbers(LENGTH, True), rows.numbering, strict=True):
        draft.add_edge(ids[a], ids[b], km, table.sheet.place(row))
    if LENGTH not in table:
        used = {match.at for match in table.found.values()}
        header = table.sheet.head[table.header]
        draft.unused = {cell: None for at, cell in enumerate(header) if cell and at not in used}
    return draft


def _node_table(sheets: list[Sheet]) -> Table | None:
    places, titles = (LONGITUDE, LATITUDE, _X, _Y), "node|site"
    # A sheet of remarks may have a column "name" too, so it takes a title or coordinates.
    titled = [sheet for sheet in sheets if any(w in sheet.title.lower() for w in ("node", "site"))]
    return (
        find_table(titled, (NODE_ID,), (LABEL, *places))
        or find_table(titled, (LABEL,), places)
        or find_table(sheets, (NODE_ID, LONGITUDE, LATITUDE), (LABEL,), titles)
        or find_table(sheets, (LABEL, LONGITUDE, LATITUDE), (), titles)
    )


def _add_nodes(table: Table, draft: Draft) -> None:
    rows = table.read()
    ids, labels = rows.names(NODE_ID if NODE_ID in table else LABEL), rows.names(LABEL, True)
    numbers = (rows.numbers(column, optional=True) for column in (LONGITUDE, LATITUDE, _X, _Y))
    for name, label, row, *point in zip(ids, labels, rows.numbering, *numbers, strict=True):
        draft.add_node(name, label, point[:2], point[2:], table.sheet.place(row))
