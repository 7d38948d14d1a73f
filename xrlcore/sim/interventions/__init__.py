"""Changes that a presenter makes to a run, and their spelling in URLs and commands."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Literal, NamedTuple, cast
from urllib.parse import quote as escape
from urllib.parse import unquote

from xrlcore.errors import InputError, quote, unknown, whole_number

if TYPE_CHECKING:
    from xrlcore.sim.network import Network

Kind = Literal["cut", "repair", "release", "inject", "change", "wait", "route", "mode", "move"]

FORMS: dict[Kind, str] = {
    "cut": "cut:REQUEST:NODE:NODE",
    "repair": "repair:REQUEST:NODE:NODE",
    "release": "release:REQUEST:PLACED_BY_OR_NAME",
    "inject": "inject:REQUEST:SRC:DST:GBPS",
    "change": "change:REQUEST:SRC:DST:GBPS",
    "wait": "wait:REQUEST:TIME",
    "route": "route:REQUEST:NODE:NODE...",
    "mode": "mode:REQUEST:MODE:NODE:NODE...",
    "move": "move:REQUEST:PLACED_BY_OR_NAME:SLOT:NODE:NODE...[,PLACED_BY_OR_NAME:SLOT:...]",
}


class Relocation(NamedTuple):
    """One lightpath of a `move`, and where it goes."""

    release: Intervention  # names the lightpath
    slot: int
    nodes: tuple[str, ...]

    def __str__(self) -> str:
        return ":".join([self.release.lightpath, str(self.slot), *map(_escape, self.nodes)])


@dataclass(frozen=True)
class Intervention:
    """Takes effect just before request `at` is observed.

    `cut` and `repair` act on the link between two nodes. `release` ends the lightpath that
    request `placed_by` placed, or the inventory's lightpath `name`. `move` makes all its `moves`
    at once, if they fit. `wait` lets `time` pass, in which lightpaths end and nothing arrives.
    `change` gives request `at` other ends and another bit rate.
    `inject` adds a request that takes the number `at`, arrives with the request before it, and
    stays for the traffic's mean holding time; later requests move up by one.
    `route` overrules the policy, and places the request on `nodes` if it fits there. `mode` does
    so with each carrier of the mode `name` in a gap of its own.
    """

    kind: Kind
    at: int
    nodes: tuple[str, ...] = ()  # ids or labels
    bit_rate: float = 0.0
    placed_by: int = 0
    name: str = ""
    time: float = 0.0
    moves: tuple[Relocation, ...] = ()

    def __post_init__(self) -> None:
        if self.kind not in FORMS:
            raise unknown("intervention", self.kind, FORMS)
        wanted = 0 if self.kind in ("release", "wait", "move") else 2
        count = len(self.nodes) if isinstance(self.nodes, tuple | list) else -1
        if count < wanted or (count > wanted and not self.is_placement):
            takes = f"{wanted} or more" if self.is_placement else wanted
            raise InputError(
                f"Bad value {quote(self.nodes)} for 'nodes': {self.kind} takes {takes} nodes."
            )
        if not isinstance(self.bit_rate, Real):
            raise InputError(f"Bad value {quote(self.bit_rate)} for 'bit_rate': give Gb/s.")
        if not (isinstance(self.time, Real) and 0 <= self.time < math.inf):
            raise InputError(f"Bad value {quote(self.time)} for 'time': give 0 or more.")
        if self.kind == "move" and not self.moves:
            raise InputError("A move needs at least one lightpath to move.")
        # One spelling for each value: interventions are parts of cache keys and of URLs.
        object.__setattr__(self, "at", whole_number("at", self.at))
        object.__setattr__(self, "placed_by", whole_number("placed_by", self.placed_by))
        object.__setattr__(self, "nodes", tuple(map(str, self.nodes)))
        object.__setattr__(self, "name", str(self.name))
        object.__setattr__(self, "moves", tuple(self.moves))

    @property
    def is_placement(self) -> bool:
        """It places the request by hand."""
        return self.kind in ("route", "mode")

    @property
    def is_general(self) -> bool:
        """It means the same under another policy, and with other traffic."""
        if self.kind == "release":
            return bool(self.name)
        if self.kind == "move":
            return all(move.release.is_general for move in self.moves)
        return not self.is_placement

    @property
    def lightpath(self) -> str:
        """How a release spells the lightpath that it ends."""
        return _escape_name(self.name) if self.name else str(self.placed_by)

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
        moves = tuple(m._replace(release=m.release.renumbered(first, by)) for m in self.moves)
        return replace(self, at=at, placed_by=placed_by if is_numbered else 0, moves=moves)

    def __str__(self) -> str:
        fields = list(map(_escape, self.nodes))
        if self.kind == "release":
            fields = [self.lightpath]
        elif self.kind == "wait":
            fields = [f"{self.time:.15g}"]
        elif self.kind == "move":
            fields = [",".join(map(str, self.moves))]
        elif self.kind == "mode":
            fields.insert(0, _escape(self.name))
        elif self.kind in ("inject", "change"):
            fields.append(f"{self.bit_rate:.15g}")
        return ":".join([self.kind, str(self.at), *fields])

    @classmethod
    def parse(cls, text: str) -> Intervention:
        kind = cast(Kind, text.partition(":")[0])
        try:
            _, at, rest = text.split(":", 2)
            return cls._from_fields(kind, int(at), rest)
        except ValueError:
            forms = FORMS.get(kind) or " or ".join(FORMS.values())
            raise InputError(f"Bad intervention {quote(text)}: write {forms}.") from None

    @classmethod
    def _from_fields(cls, kind: Kind, at: int, text: str) -> Intervention:
        fields = tuple(map(unquote, text.split(":")))
        if kind == "release":
            (name,) = fields
            if text.isdecimal() or not text:
                return cls(kind, at, placed_by=int(text))
            return cls(kind, at, name=name)
        if kind == "move":
            return cls(kind, at, moves=tuple(_relocation(at, move) for move in text.split(",")))
        if kind == "wait":
            return cls(kind, at, time=float(text))
        if kind == "mode":
            return cls(kind, at, fields[1:], name=fields[0])
        if kind in ("inject", "change"):
            return cls(kind, at, fields[:-1], float(fields[-1]))
        return cls(kind, at, fields)


def _relocation(at: int, text: str) -> Relocation:
    lightpath, slot, *nodes = text.split(":")
    if len(nodes) < 2 or not slot.isdecimal():
        raise ValueError
    release = Intervention.parse(f"release:{at}:{lightpath}")
    return Relocation(release, int(slot), tuple(map(unquote, nodes)))


def _escape(name: str) -> str:
    """Letters of any alphabet stay legible."""
    return "".join(char if char.isalpha() else escape(char, safe="") for char in name)


def _escape_name(name: str) -> str:
    """A name of digits alone has its first one escaped, to tell it from a request's number."""
    text = _escape(name)
    return f"%{ord(text[0]):X}{text[1:]}" if text.isdecimal() else text
