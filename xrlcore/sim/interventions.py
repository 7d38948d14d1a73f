"""Changes that a presenter makes to a run, and their spelling in URLs and commands."""

from __future__ import annotations

from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Literal, cast
from urllib.parse import quote as escape
from urllib.parse import unquote

from xrlcore.errors import InputError, quote, unknown, whole_number

if TYPE_CHECKING:
    from xrlcore.sim.network import Network

Kind = Literal["cut", "repair", "release", "inject", "change"]

FORMS: dict[Kind, str] = {
    "cut": "cut:REQUEST:NODE:NODE",
    "repair": "repair:REQUEST:NODE:NODE",
    "release": "release:REQUEST:PLACED_BY_OR_NAME",
    "inject": "inject:REQUEST:SRC:DST:GBPS",
    "change": "change:REQUEST:SRC:DST:GBPS",
}


@dataclass(frozen=True)
class Intervention:
    """Takes effect just before request `at` is observed.

    `cut` and `repair` act on the link between two nodes. `release` ends the lightpath that
    request `placed_by` placed, or the inventory's lightpath `name`.
    `change` gives request `at` other ends and another bit rate.
    `inject` adds a request that takes the number `at`, arrives with the request before it, and
    stays for the traffic's mean holding time; later requests move up by one.
    """

    kind: Kind
    at: int
    nodes: tuple[str, ...] = ()  # ids or labels
    bit_rate: float = 0.0
    placed_by: int = 0
    name: str = ""

    def __post_init__(self) -> None:
        if self.kind not in FORMS:
            raise unknown("intervention", self.kind, FORMS)
        wanted = 0 if self.kind == "release" else 2
        if not isinstance(self.nodes, tuple | list) or len(self.nodes) != wanted:
            raise InputError(
                f"Bad value {quote(self.nodes)} for 'nodes': {self.kind} takes {wanted} nodes."
            )
        if not isinstance(self.bit_rate, Real):
            raise InputError(f"Bad value {quote(self.bit_rate)} for 'bit_rate': give Gb/s.")
        # One spelling for each value: interventions are parts of cache keys and of URLs.
        object.__setattr__(self, "at", whole_number("at", self.at))
        object.__setattr__(self, "placed_by", whole_number("placed_by", self.placed_by))
        object.__setattr__(self, "nodes", tuple(map(str, self.nodes)))
        object.__setattr__(self, "name", str(self.name))

    @classmethod
    def releasing(cls, at: int, network: Network, request: int) -> Intervention:
        """The release of the lightpath whose record has this `request`."""
        if request < 0:
            return cls("release", at, name=network.lightpath_name(request))
        return cls("release", at, placed_by=request)

    def released(self, network: Network) -> int:
        """The `request` field of the lightpath that a release ends."""
        if self.name:
            return network.lightpath_named(self.name)
        # No request from `at` on has placed anything, so such a number can only be a name.
        names = (lightpath.name for lightpath in network.layer.lightpaths)
        if self.placed_by >= self.at and str(self.placed_by) in names:
            return network.lightpath_named(str(self.placed_by))
        return self.placed_by

    def renumbered(self, first: int, by: int) -> Intervention:
        """The same intervention after the requests from `first` on have moved `by` numbers."""
        at, placed_by = (n + by if n >= first else n for n in (self.at, self.placed_by))
        is_numbered = self.kind == "release" and not self.name
        return replace(self, at=at, placed_by=placed_by if is_numbered else 0)

    def __str__(self) -> str:
        fields = [self.kind, str(self.at), *(escape(node, safe="") for node in self.nodes)]
        if self.kind == "release":
            fields.append(_escape_name(self.name) if self.name else str(self.placed_by))
        if self.kind in ("inject", "change"):
            fields.append(f"{self.bit_rate:.15g}")
        return ":".join(fields)

    @classmethod
    def parse(cls, text: str) -> Intervention:
        name, *fields = text.split(":")
        kind = cast(Kind, name)
        try:
            if len(fields) != FORMS[kind].count(":"):
                raise ValueError
            if kind == "release" and (fields[1].isdecimal() or not fields[1]):
                return cls(kind, int(fields[0]), placed_by=int(fields[1]))
            if kind == "release":
                return cls(kind, int(fields[0]), name=unquote(fields[1]))
            nodes = tuple(unquote(node) for node in fields[1:3])
            return cls(kind, int(fields[0]), nodes, *map(float, fields[3:]))  # type: ignore[arg-type]
        except (KeyError, ValueError):
            forms = FORMS.get(kind) or " or ".join(FORMS.values())
            raise InputError(f"Bad intervention {quote(text)}: write {forms}.") from None


def _escape_name(name: str) -> str:
    """A name of digits alone has its first one escaped, to tell it from a request's number."""
    text = escape(name, safe="")
    return f"%{ord(text[0]):X}{text[1:]}" if text.isdecimal() else text
