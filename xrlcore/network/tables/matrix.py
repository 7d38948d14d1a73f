"""A traffic matrix: a row for each source. Names may head its columns, rows, both or neither."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import chain, islice

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from xrlcore.errors import InputError, quote
from xrlcore.inputs.columns import is_total
from xrlcore.inputs.notes import note
from xrlcore.inputs.numbers import BadCell, parse_numbers, refuse
from xrlcore.inputs.sheets import HEAD_ROWS, Sheet, is_comment
from xrlcore.limits import MAX_NODES, MAX_WEIGHT
from xrlcore.network.tables.nodes import node_position
from xrlcore.network.topology import Topology
from xrlcore.text import some

WEIGHT_RANGE = "should be a number of 0 or more"
_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?")
_BLANKS = ("", "-", "–", "—", "x", "X")  # what people put on a diagonal

Weights = NDArray[np.float64]


class Matrix:
    def __init__(self, sheet: Sheet, topology: Topology) -> None:
        self.sheet, self.topology, self.nodes = sheet, topology, len(topology.nodes)
        numbered = ((at, [cell.strip() for cell in row]) for at, row in enumerate(sheet.rows()))
        filled = ((at, row) for at, row in numbered if any(row) and not is_comment(row[0] + " "))
        self.titles: dict[int, list[str]] = {}
        rows = {}
        for at, row in islice(filled, HEAD_ROWS):
            if not self._is_title(row):
                rows = dict(chain([(at, row)], islice(filled, MAX_NODES + HEAD_ROWS)))
                break
            self.titles[at] = [cell for cell in row if cell not in _BLANKS]
        if not rows:
            raise InputError(
                f"{sheet.where}: it is neither a matrix of weights nor a list with the columns "
                "source, target and weight."
            )
        rows = self._without_sums(rows)
        used = [at for at in range(max(map(len, rows.values()))) if self._has(rows, at)]
        # Empty columns beside the matrix are margins, unless the matrix needs them to be square.
        left = max(min(used[0], used[-1] + 1 - self.nodes), 0)
        right = used[-1] + 1
        if len(rows) == self.nodes and left == 0:
            right = max(right, self.nodes)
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
        if not header:
            self._refuse_skipped_header(width)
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
            refuse((values < 0) | (values > MAX_WEIGHT), WEIGHT_RANGE)
        except BadCell as bad:
            row_number = numbers[bad.index // len(columns)]
            raise self.sheet.error(row_number, f"{quote(cells[bad.index])} {bad}") from None
        weights[np.ix_(sources, columns)] = values.reshape(len(body), -1)
        self._note_order(header, labelled, sources, columns)

    def _refuse_skipped_header(self, width: int) -> None:
        """A "title" with a cell for nearly every column is a header, of names that we lack."""
        for number, cells in self.titles.items():
            words = [cell for cell in cells if not _NUMBER.fullmatch(cell)]
            is_sentence = self.sheet.delimiter == " " and len(words) not in (width, width + 1)
            if len(words) >= max(2, 0.75 * width) and not is_sentence:
                names = words[-width:]  # without the corner
                self._positions(names, [number] * len(names))

    def _note_order(
        self, header: bool, labelled: bool, sources: list[int], columns: list[int]
    ) -> None:
        where, labels = self.sheet.where, self.topology.labels
        if not (header and labelled):
            unnamed = "rows" if header else "columns" if labelled else "rows and columns"
            order = some([labels[node] for node in columns], 20)
            note(f"{where}: the matrix does not name its {unnamed}. They were read as {order}.")
        for kind, present in (("row", set(sources)), ("column", set(columns))):
            if absent := [label for node, label in enumerate(labels) if node not in present]:
                way = "from" if kind == "row" else "to"
                names = some(absent, 20)
                note(f"{where}: there is no {kind} for {names}, and so no traffic {way} there.")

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
