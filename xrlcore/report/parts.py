"""What a section is made of. All text is plain: whoever shows it escapes it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import altair as alt


class Chart(NamedTuple):
    name: str  # unique in a study; names the downloads
    figure: alt.TopLevelMixin
    caption: str


class Table(NamedTuple):
    name: str
    rows: list[dict[str, str]]
    caption: str


Part = Chart | Table | str  # a string is a paragraph


class Section(NamedTuple):
    title: str
    answer: str
    parts: Sequence[Part] = ()
