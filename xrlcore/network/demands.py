"""Traffic weights: from a matrix, a list of demands, or an SNDlib file."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import dropwhile, islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from xrlcore.errors import InputError, quote
from xrlcore.inputs.columns import SOURCE, TARGET, Column, is_total
from xrlcore.inputs.numbers import BadCell, parse_numbers, refuse
from xrlcore.inputs.sheets import HEAD_ROWS, Sheet, is_comment, open_sheets
from xrlcore.inputs.table import Table, find_table, node_position, require_table
from xrlcore.limits import MAX_NODES
from xrlcore.network.readers import read_structured
from xrlcore.network.readers.assemble import demand_weights
from xrlcore.network.topology import Demand, Topology

_WEIGHT = Column(
    "weight demand demand_value traffic volume value erlang load share probability count "
    "gbps bit_rate bandwidth"
)
_MOST = 1e50
_RANGE = "should be a number of 0 or more"
_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?")
_BLANKS = ("", "-", "–", "—", "x", "X")  # what people put on a diagonal
_TITLES = "traffic|demand|matri"

Weights = NDArray[np.float64]


def read_traffic(path: Path, topology: Topology) -> tuple[Demand, ...]:
    """Relative weights of (source, destination). A node's traffic to itself is left out."""
    path = Path(path)
    weights = np.zeros((len(topology.nodes),) * 2)
    if draft := read_structured(path):
        try:
            for (a, b), weight in demand_weights(draft)[0].items():
                weights[topology.position(a), topology.position(b)] += weight
        except InputError as error:
            raise InputError(f"{path.name}: {error}") from None
        return _demands(weights, path.name)
    sheets = open_sheets(path)
    sheets = [sheet for sheet in sheets if re.search(_TITLES, sheet.title, re.I)] or sheets
    if table := find_table(sheets, (SOURCE, TARGET), (_WEIGHT,)):
        _add_list(table, topology, weights)
    else:
        filled = [sheet for sheet in sheets if any(map(any, sheet.head))]
        if not filled or (len(filled) > 1 and filled[0].title):
            raise InputError(f"{path.name}: it needs one sheet with a matrix, named 'Traffic'.")
        _Matrix(filled[0], topology).add_to(weights)
    return _demands(weights, path.name)


def inline_traffic(rows: Any, topology: Topology) -> tuple[Demand, ...]:
    """From a square matrix in node order, or from `[source, destination, weight]` by name."""
    nodes = len(topology.nodes)
    weights: Weights
    try:
        if all(isinstance(row[0], str) for row in rows):
            weights = np.zeros((nodes, nodes))
            for src, dst, weight in rows:
                pair = topology.position(src), topology.position(str(dst))
                weights[pair] += weight if weight >= 0 else np.nan
        else:
            weights = np.array(rows, dtype=float)
    except InputError as error:
        raise InputError(f"In 'traffic': {error}") from None
    except (TypeError, ValueError, LookupError, OverflowError):
        weights = np.empty(0)
    if weights.shape != (nodes, nodes) or not ((weights >= 0) & (weights <= _MOST)).all():
        raise InputError(
            f"Bad value {quote(rows)} for 'traffic': it should be {nodes} rows of {nodes} weights "
            'of 0 or more, or rows of ["source", "destination", weight].'
        )
    return _demands(weights, "'traffic'")


def _demands(weights: Weights, where: str) -> tuple[Demand, ...]:
    np.fill_diagonal(weights, 0)
    if not weights.any():
        raise InputError(f"{where}: there is no demand between two different nodes.")
    src, dst = np.nonzero(weights)
    return tuple(zip(src.tolist(), dst.tolist(), weights[src, dst].tolist(), strict=True))


def _add_list(table: Table, topology: Topology, weights: Weights) -> None:
    if _WEIGHT not in table and sum(map(bool, table.sheet.head[table.header])) > 2:
        require_table([table.sheet], (SOURCE, TARGET, _WEIGHT))  # one of the others may be it
    for rows in table.batches():
        values = rows.numbers(_WEIGHT) if _WEIGHT in table else np.ones(len(rows))
        if _WEIGHT in table:
            rows.require(_WEIGHT, (values >= 0) & (values <= _MOST), _RANGE)
        np.add.at(weights, (rows.nodes(SOURCE, topology), rows.nodes(TARGET, topology)), values)


class _Matrix:
    """A row for each source. Node names may head its columns, its rows, both or neither."""

    def __init__(self, sheet: Sheet, topology: Topology) -> None:
        self.sheet, self.topology, self.nodes = sheet, topology, len(topology.nodes)
        numbered = ((at, [cell.strip() for cell in row]) for at, row in enumerate(sheet.rows()))
        filled = ((at, row) for at, row in numbered if any(row) and not is_comment(row[0] + " "))
        body = dropwhile(lambda entry: self._is_title(entry[1]), filled)
        rows = dict(islice(body, MAX_NODES + HEAD_ROWS))
        if not rows:
            raise InputError(
                f"{sheet.where}: it is neither a matrix of weights nor a list with the columns "
                "source, target and weight."
            )
        rows = self._without_sums(rows)
        used = [at for at in range(max(map(len, rows.values()))) if self._has(rows, at)]
        # Empty columns beside the matrix are margins, unless the matrix needs them to be square.
        left = max(min(used[0], used[-1] + 1 - self.nodes), 0)
        right = max(used[-1] + 1, left + self.nodes * (len(rows) == self.nodes and not left))
        self.numbers, self.rows = list(rows), [row[left:right] for row in rows.values()]
        self.width = max(map(len, self.rows))

    def _without_sums(self, rows: dict[int, list[str]]) -> dict[int, list[str]]:
        def sums(cell: str) -> bool:
            return is_total(cell) and not self.topology.knows(cell)

        top, *_ = rows.values()
        end = next((at for at, cell in enumerate(top) if at > 1 and sums(cell)), None)
        kept = {at: row[:end] for at, row in rows.items() if not sums(next(filter(None, row)))}
        return kept or rows

    @staticmethod
    def _has(rows: dict[int, list[str]], column: int) -> bool:
        return any(row[column : column + 1] not in ([], [""]) for row in rows.values())

    def _is_title(self, row: list[str]) -> bool:
        def belongs(cell: str) -> bool:
            return bool(_NUMBER.fullmatch(cell)) or self.topology.knows(cell)

        cells = [cell for cell in row if cell not in _BLANKS]
        return 2 * sum(map(belongs, cells)) <= len(cells) or len(cells) < min(2, self.nodes - 1)

    def add_to(self, weights: Weights) -> None:
        top, side = self.rows[0], [row[0] for row in self.rows]
        mirrored = self.nodes > 2 and top[1:] == side[1:] and not _NUMBER.fullmatch(top[0])
        mirrored &= len(set(top)) == len(top)
        header = mirrored or len(self.rows) == self.nodes + 1 or _has_words(top[1:])
        labelled = mirrored or self.width == self.nodes + 1 or _has_words(side[1:])
        body, numbers = [row[labelled:] for row in self.rows[header:]], self.numbers[header:]
        width = self.width - labelled
        if not body or not (header or width == self.nodes) or not (labelled or len(body) == width):
            raise self._wrong_size()
        if labelled and not header and len(body) != self.nodes:
            raise self._wrong_size()

        columns = sources = list(range(self.nodes))
        if header:
            names = top if len(top) == width and top[0] else top[labelled:]
            columns = sources = self._positions(names, [self.numbers[0]] * len(names))
        if labelled:
            sources = self._positions(side[header:], numbers)
            columns = columns if header else sources
        for number, row in zip(numbers, body, strict=True):
            # A workbook leaves out empty cells at the end of a row; a text file has lost them.
            if len(row) > len(columns) or (len(row) < len(columns) and self.sheet.delimiter):
                raise self.sheet.error(number, f"it has {len(row)} weights, not {len(columns)}")
            row += [""] * (len(columns) - len(row))

        cells = ["" if cell in _BLANKS else cell for row in body for cell in row]
        try:
            values = np.nan_to_num(parse_numbers(pa.array(cells), self.sheet.delimiter))
            refuse((values < 0) | (values > _MOST), _RANGE)
        except BadCell as bad:
            row_number = numbers[bad.index // len(columns)]
            raise self.sheet.error(row_number, f"{quote(cells[bad.index])} {bad}") from None
        weights[np.ix_(sources, columns)] = values.reshape(len(body), -1)

    def _positions(self, names: Sequence[str], numbers: Sequence[int]) -> list[int]:
        positions: list[int] = []
        for name, number in zip(names, numbers, strict=True):
            try:
                positions.append(node_position(self.topology, name))
                if positions[-1] in positions[:-1]:
                    raise InputError(f"the node {quote(name)} appears twice")
            except InputError as error:
                if _NUMBER.fullmatch(self.rows[0][0]) and not _has_words(names):
                    raise self._wrong_size() from None  # they were weights after all
                raise self.sheet.error(number, str(error).rstrip(".")) from None
        return positions

    def _wrong_size(self) -> InputError:
        return self.sheet.error(
            self.numbers[0],
            f"the matrix has {len(self.rows)} rows and {self.width} columns, but the topology has "
            f"{self.nodes} nodes. Give a row and a column to each node, or head them with the "
            "nodes' ids or labels",
        )


def _has_words(cells: Sequence[str]) -> bool:
    """Mostly names. One word among numbers is a typing error."""
    words = [cell not in _BLANKS and not _NUMBER.fullmatch(cell) for cell in cells]
    return 2 * sum(words) > len(words)
