"""Wording shared by pages and commands, and keeping users' text as text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from xrlcore.intervals import Interval

_MARKDOWN = re.compile(r"([!-/:-@\[-`{-~])")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def escape_markdown(text: object) -> str:
    """Text that Markdown shows as is: no link, image, formula, emoji or colour."""
    # The word joiner stops the automatic links and :codes: that are found after unescaping.
    joined = re.sub(r"(?<=[:@])(?=\S)|(?<=www)(?=\.)", "\u2060", " ".join(str(text).split()))
    return _MARKDOWN.sub(r"\\\1", joined)


def escape_cell(text: str) -> str:
    """Text that a spreadsheet does not run as a formula. `unescape_cell` undoes it."""
    return f"'{text}" if text.lstrip("'").startswith(_FORMULA_STARTS) else text


def unescape_cell(text: str) -> str:
    escaped = text.startswith("'") and text.lstrip("'").startswith(_FORMULA_STARTS)
    return text[1:] if escaped else text


def printable(text: object) -> str:
    """Text with no control character that a terminal would obey."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", str(text))


def clean_name(value: object) -> str:
    """A node's name in one spelling: 7.0 is 7, and spaces and accents are each written one way."""
    text = printable(" ".join(unicodedata.normalize("NFC", str(value)).split()))
    return re.sub(r"^(\d+)\.0$", r"\1", text).encode(errors="replace").decode()


def some(names: Sequence[str], most: int = 6) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def listed(names: Sequence[str]) -> str:
    """All the names, as in "a, b and c"."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def plural(count: float, noun: str) -> str:
    return f"{count:,.10g} {noun}{'' if count == 1 else 's'}"


def percent(rate: float) -> str:
    """A rate with as many decimals as its size deserves."""
    if 0 < abs(rate) < 1e-4:
        return f"{rate:.4%}"
    return f"{rate:.2%}" if 0 < abs(rate) < 0.1 else f"{rate:.1%}"


def bounds(interval: Interval, show: Callable[[float], str] = percent) -> str:
    return f"{show(interval.low)} to {show(interval.high)}"


def span(values: Iterable[float], form: str = ".2f") -> str:
    """The lowest and highest, or one number if they read the same."""
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(format(value, form) for value in (ordered[0], ordered[-1])))


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    hours = seconds / 3600
    return f"{hours:.1f} h" if hours < 72 else f"{hours / 24:,.1f} days"
