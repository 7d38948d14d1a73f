"""What a file says about a network, before any of it is merged or measured."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from xrlcore.errors import InputError, quote
from xrlcore.inputs.columns import (
    FIBRES,
    GSNR,
    LABEL,
    LATITUDE,
    LENGTH,
    LONGITUDE,
    Column,
    find_column,
)
from xrlcore.limits import MAX_FIBRES, MAX_KM, MAX_LINKS, MAX_NODES, MAX_WEIGHT
from xrlcore.network.modes import noise
from xrlcore.text import clean_name

Point = tuple[float, float]
MOST_EDGES = 10 * MAX_LINKS  # as listed: both directions, and parallel ones
_LONGEST_NAME = 200
_BOOKKEEPING = ("id", "key", "link")  # attributes that only tell links apart


class Site(NamedTuple):
    label: str
    degrees: Point | None = None  # what the file calls longitude and latitude
    drawn: Point | None = None  # any other position


class Edge(NamedTuple):
    a: str
    b: str
    km: float | None
    fibres: int = 1
    gsnr_db: float | None = None
    is_whole_line: bool = False  # so it cannot be another edge's way back

    def reversed(self) -> Edge:
        return self._replace(a=self.b, b=self.a)

    def followed_by(self, span: Edge) -> Edge:
        """The two in a row, as one."""
        km = None if self.km is None or span.km is None else round(self.km + span.km, 9)
        gsnr_db = None
        if self.gsnr_db is not None and span.gsnr_db is not None:
            gsnr_db = -10 * math.log10(noise(self.gsnr_db) + noise(span.gsnr_db))
        return Edge(self.a, span.b, km, min(self.fibres, span.fibres), gsnr_db, True)


@dataclass
class Draft:
    """`place`, in every method, says where in the file the item stands."""

    name: str
    where: str  # how errors name the file
    sites: dict[str, Site] = field(default_factory=dict)
    edges: list[Edge] = field(default_factory=list)
    demands: list[tuple[str, str, float]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unused: dict[str, None] = field(default_factory=dict)  # what may hold the missing lengths
    skipped: dict[str, None] = field(default_factory=dict)  # links' attributes that nothing reads

    def error(self, cause: str, place: str = "") -> InputError:
        return InputError(f"{self.where}{place and ', '}{place}: {cause}.")

    def add_node(
        self,
        name: object,
        label: object = None,
        degrees: Iterable[object] = (),
        drawn: Iterable[object] = (),
        place: str = "",
    ) -> None:
        name, label = clean_name(name), clean_name("" if label is None else label)
        if not name or max(len(name), len(label)) > _LONGEST_NAME:
            raise self.error(f"a node's id and label need 1 to {_LONGEST_NAME} characters", place)
        if name in self.sites:
            raise self.error(f"two nodes have the id {quote(name)}", place)
        if len(self.sites) == MAX_NODES:
            raise self.error(f"it has more than {MAX_NODES:,} nodes, the limit")
        place = place or f"node {quote(name)}"
        self.sites[name] = Site(
            label or name, self._point(degrees, place), self._point(drawn, place)
        )

    def add_edge(
        self,
        a: object,
        b: object,
        km: object = None,
        place: str = "",
        fibres: object = None,
        gsnr_db: object = None,
    ) -> None:
        place = place or f"link {quote(a)} to {quote(b)}"
        length = self.number(km, "length", place)
        if length is not None and not 0 <= length <= MAX_KM:
            raise self.error(f"the length {length:g} km should be 0 to {MAX_KM:,.0f}", place)
        count, gsnr = self.number(fibres, "fibre count", place), self.number(gsnr_db, "GSNR", place)
        if count is not None and count not in range(1, MAX_FIBRES + 1):
            raise self.error(f"a link has 1 to {MAX_FIBRES} fibres (pairs), not {count:g}", place)
        if gsnr is not None and not 0 < gsnr <= 100:
            raise self.error(f"the GSNR {gsnr:g} dB should be above 0 and at most 100", place)
        if len(self.edges) == MOST_EDGES:
            raise self.error(f"it has more than {MAX_LINKS:,} links, the limit")
        ends = self._known(a, place), self._known(b, place)
        self.edges.append(Edge(*ends, length, int(count or 1), gsnr))

    def add_demand(self, a: object, b: object, value: object, place: str = "") -> None:
        place = place or f"demand {quote(a)} to {quote(b)}"
        weight = self.number(value, "demand", place)
        if weight is None or not 0 <= weight <= MAX_WEIGHT:
            raise self.error(f"the demand {quote(value)} should be a number of 0 or more", place)
        self.demands.append((self._known(a, place), self._known(b, place), weight))

    def add_graph_node(self, name: object, attributes: Mapping[Any, Any]) -> None:
        """A node of a format in which attributes have free names."""
        keys, values = [str(key) for key in attributes], list(attributes.values())

        def value(column: Column) -> Any:
            found = find_column(keys, column)
            return values[found[0].at] if found else None

        shape = attributes.get("graphics")
        shape = shape if isinstance(shape, Mapping) else attributes
        drawn = attributes.get("pos", (shape.get("x"), shape.get("y")))
        try:
            drawn = [float(coordinate) for coordinate in drawn][:2]
        except (TypeError, ValueError):
            drawn = []  # a drawing is only a convenience
        self.add_node(name, value(LABEL), (value(LONGITUDE), value(LATITUDE)), drawn)

    def add_graph_edge(self, a: object, b: object, attributes: Mapping[Any, Any]) -> None:
        keys, place = [str(key) for key in attributes], f"link {quote(a)} to {quote(b)}"
        values, read = list(attributes.values()), {}
        self.skipped |= {key: None for key in keys if key not in _BOOKKEEPING}
        for column, what in ((LENGTH, "length"), (FIBRES, "fibre count"), (GSNR, "GSNR")):
            for match in find_column(keys, column)[:1]:
                del self.skipped[match.header]
                number = self.number(values[match.at], what, place)
                try:
                    read[column] = number and match.convert(number, column)
                except InputError as error:
                    raise self.error(str(error), place) from None
        if read.get(LENGTH) is None and "weight" in attributes:
            self.unused["weight"] = None
        self.add_edge(a, b, read.get(LENGTH), place, read.get(FIBRES), read.get(GSNR))

    def number(self, value: Any, what: str, place: str) -> float | None:
        """None for a value that is absent, empty or NaN."""
        if value is None or (isinstance(value, str) and not value.strip()):
            return None
        try:
            number = math.inf if isinstance(value, bool) else float(value)
        except (TypeError, ValueError, OverflowError):
            number = math.inf
        if math.isinf(number):
            raise self.error(f"the {what} {quote(value)} is not a number", place)
        return None if math.isnan(number) else number

    def _point(self, values: Iterable[object], place: str) -> Point | None:
        coordinates = [self.number(value, "coordinate", place) for value in values]
        if len(coordinates) < 2:
            return None
        x, y = coordinates[:2]
        return None if x is None or y is None else (x, y)

    def _known(self, name: object, place: str) -> str:
        name = clean_name(name)
        if name not in self.sites:
            raise self.error(f"{quote(name)} is not among the nodes", place)
        return name
