"""Numbers as people write them: 1234.5, 1234,5, 1.234,5, 1 234.5 and 1,234.5."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_EXPONENT = r"([eE][-+]?\d+)?$"
_WITH_POINT = r"^[-+]?((\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?|\.\d+)" + _EXPONENT
_WITH_COMMA = r"^[-+]?((\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?|,\d+)" + _EXPONENT


class BadCell(ValueError):
    def __init__(self, index: int, cause: str) -> None:
        super().__init__(cause)
        self.index = index


def refuse(bad: NDArray[np.bool_], cause: str) -> None:
    if bad.any():
        raise BadCell(int(bad.argmax()), cause)


def matches(cells: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return np.asarray(pc.match_substring_regex(cells, pattern))


def parse_numbers(
    cells: pa.Array, delimiter: str = "", nearby: Sequence[str] = (), units: Iterable[str] = ()
) -> NDArray[np.float64]:
    """NaN for an empty cell. `nearby` cells of the same table may show its decimal mark."""
    try:
        values = np.asarray(pc.cast(cells, pa.float64()))
        if delimiter != ";" and np.isfinite(values).all():
            return values
    except pa.ArrowInvalid:
        pass
    if matches(cells, r"[^-+0-9.,eE]").any():
        cells = pc.replace_substring(cells, "−", "-")
        cells = pc.replace_substring_regex(cells, rf"(?i)(\d)\pZ*({'|'.join(units)}|°)$", r"\1")
        cells = pc.replace_substring_regex(cells, r"[\pZ'’](\d{3})", r"\1")
    point, comma = matches(cells, _WITH_POINT), matches(cells, _WITH_COMMA)
    empty = np.asarray(pc.equal(cells, ""))
    refuse(~(point | comma | empty), "is not a number")

    unsure = point & comma & matches(cells, "[.,]")  # such as 1,050 or 1.050
    if unsure.any():
        context = pa.array(nearby, pa.string())
        mark = _shown_mark(point, comma) or _shown_mark(
            matches(context, _WITH_POINT), matches(context, _WITH_COMMA)
        )
        if mark is None:
            # Semicolons go with decimal commas, but a file that groups has whole numbers too.
            whole = (point & comma & ~unsure).any()
            has_comma = matches(cells, ",")
            doubtful = ~has_comma | whole if delimiter == ";" else has_comma
            refuse(
                unsure & doubtful,
                "could have a decimal mark or a thousands separator. Write it without the "
                "separator, or with another number of decimals",
            )
            mark = "," if has_comma.any() else "."
        point = point & ~unsure if mark == "," else point
    plain = pc.if_else(
        point,
        pc.replace_substring(cells, ",", ""),
        pc.replace_substring(pc.replace_substring(cells, ".", ""), ",", "."),
    )
    values = np.asarray(pc.cast(pc.if_else(empty, "nan", plain), pa.float64()))
    refuse(np.isinf(values), "is too large")
    return values


def _shown_mark(point: NDArray[np.bool_], comma: NDArray[np.bool_]) -> str | None:
    """The decimal mark, if some number can be read in one way only and none in the other."""
    only_point, only_comma = (point & ~comma).any(), (comma & ~point).any()
    return None if only_point == only_comma else "." if only_point else ","
