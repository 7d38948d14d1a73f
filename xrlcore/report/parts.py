"""What a section is made of. All text is plain: whoever shows it escapes it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import altair as alt
    from markupsafe import Markup

    from xrlcore.sim.interventions import Intervention


class Chart(NamedTuple):
    name: str  # unique in a study; names the downloads
    figure: alt.TopLevelMixin
    caption: str


class Drawing(NamedTuple):
    """A chart or an HTML picture drawn only where it can be seen. A terminal gets `rows`."""

    name: str
    draw: Callable[[], alt.TopLevelMixin | Markup]
    caption: str
    rows: Sequence[Mapping[str, object]] = ()


class Table(NamedTuple):
    name: str
    rows: Sequence[Mapping[str, object]]
    caption: str


class Item(NamedTuple):
    """A line of a list. The dashboard gives it buttons, and elsewhere its what-if is spelt out."""

    title: str
    text: str
    works: bool | None = None  # ticked, crossed, or neither
    what_if: Intervention | None = None
    request: int | None = None  # one that the reader may want to open


Part = Chart | Drawing | Table | Item | str  # a string is a paragraph


class Section(NamedTuple):
    title: str
    answer: str
    parts: Sequence[Part] = ()
