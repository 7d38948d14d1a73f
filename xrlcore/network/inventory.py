"""What a network holds before any request arrives: reserved spectrum, and lit lightpaths."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from pydantic import Field

from xrlcore.errors import InputError, quote
from xrlcore.limits import MAX_BIT_RATE, MAX_SLOTS
from xrlcore.network.topology import Frozen, Topology


class Reserved(Frozen):
    """Slots that nothing may use, on every fibre and in both directions.

    Any part of the range that lies past the last slot is ignored.
    """

    between: tuple[int, int] | None = None  # the positions of a link's nodes; None: every link
    first_slot: int = Field(ge=0, le=MAX_SLOTS)
    slots: int = Field(ge=1, le=MAX_SLOTS)


class LitLightpath(Frozen):
    """A row of an inventory. With a spectrum for each direction, it runs as `nodes` is written."""

    name: str = Field(min_length=1)
    nodes: tuple[int, ...]  # positions, along any loop-free path
    first_slot: int = Field(ge=0, le=MAX_SLOTS)
    slots: int = Field(ge=1, le=MAX_SLOTS)
    bit_rate: float | None = Field(default=None, gt=0, le=MAX_BIT_RATE)
    ends: float | None = Field(default=None, ge=0)  # None: never
    fibres: tuple[int, ...] | None = None  # one for each hop, from 0; None: the lowest with room


class InventoryError(InputError):
    """`rows` are the positions of the lightpaths at fault, for a reader to name their lines."""

    def __init__(self, message: str, *rows: int) -> None:
        super().__init__(message)
        self.rows = rows


def reserved_slots(topology: Topology, reserved: Sequence[Reserved]) -> list[int]:
    """For each link, its reserved slots as the bits of an integer."""
    by_link, everywhere = [0] * len(topology.links), 0
    for entry in reserved:
        if entry.between is None:
            everywhere |= _bits(entry)
        elif entry.between in topology.link_between:
            by_link[topology.link_between[entry.between]] |= _bits(entry)
        else:
            raise InputError(f"'reserved' names {entry.between}, which is not a link.")
    return [bits | everywhere for bits in by_link]


def assign_fibres(
    topology: Topology,
    lightpaths: Sequence[LitLightpath],
    reserved: Sequence[Reserved],
    slots: int,
    shared: bool,
) -> list[tuple[int, ...]]:
    """Each lightpath's fibre on each hop. Raises `InventoryError` if they cannot all be lit."""
    _check_names(lightpaths)
    off_limits = reserved_slots(topology, reserved)
    crossing: dict[tuple[int, int], dict[int, int | None]] = defaultdict(dict)
    hops_of = []
    for row, lightpath in enumerate(lightpaths):
        if fault := _fault(topology, lightpath, off_limits, slots):
            raise InventoryError(f"The lightpath {quote(lightpath.name)} {fault}.", row)
        hops = [(min(hop), max(hop)) if shared else hop for hop in pairwise(lightpath.nodes)]
        hops_of.append(hops)
        for at, hop in enumerate(hops):
            crossing[hop][row] = lightpath.fibres[at] if lightpath.fibres else None

    fibres = {}
    for hop, stated in crossing.items():
        try:
            fibres[hop] = _share_link(topology, lightpaths, hop, stated)
        except InventoryError:
            # The table's order can waste a fibre, which the order of the slots never does.
            by_slot = sorted(stated.items(), key=lambda entry: lightpaths[entry[0]].first_slot)
            fibres[hop] = _share_link(topology, lightpaths, hop, dict(by_slot))
    return [tuple(fibres[hop][row] for hop in hops) for row, hops in enumerate(hops_of)]


def _bits(entry: Reserved | LitLightpath) -> int:
    return ((1 << entry.slots) - 1) << entry.first_slot


def _check_names(lightpaths: Sequence[LitLightpath]) -> None:
    for name, count in Counter(lightpath.name for lightpath in lightpaths).items():
        if count > 1:
            rows = [row for row, lightpath in enumerate(lightpaths) if lightpath.name == name]
            raise InventoryError(f"Two lightpaths are named {quote(name)}.", *rows[:2])


def _fault(topology: Topology, lightpath: LitLightpath, off_limits: list[int], slots: int) -> str:
    """What is wrong with one lightpath taken alone, or nothing."""
    nodes, fibres = lightpath.nodes, lightpath.fibres
    if not all(0 <= node < len(topology.nodes) for node in nodes):
        return "names a node that the topology lacks"
    if not 2 <= len(set(nodes)) == len(nodes):
        return "needs a path of two or more nodes, with none of them twice"
    if lightpath.first_slot + lightpath.slots > slots:
        last = lightpath.first_slot + lightpath.slots - 1
        return f"runs to slot {last}, but the last slot is {slots - 1}"
    if fibres is not None and len(fibres) != len(nodes) - 1:
        return f"needs one fibre for each of its {len(nodes) - 1} hops, and lists {len(fibres)}"
    for at, (a, b) in enumerate(pairwise(nodes)):
        link = topology.link_between.get((a, b))
        if link is None:
            return f"goes from {topology.labels[a]} to {topology.labels[b]}, which no link joins"
        count = topology.links[link].fibres
        if fibres and not 0 <= fibres[at] < count:
            label = topology.link_label(link)
            return f"is on fibre {fibres[at]} of {label}, which has {count}, counted from 0"
        if off_limits[link] & _bits(lightpath):
            return f"lies in reserved spectrum on {topology.link_label(link)}"
    return ""


def _share_link(
    topology: Topology,
    lightpaths: Sequence[LitLightpath],
    hop: tuple[int, int],
    stated: dict[int, int | None],
) -> dict[int, int]:
    """The fibre of each row on one link. Rows that state their fibre go first."""
    link = topology.link_between[hop]
    taken = [0] * topology.links[link].fibres
    assigned: dict[int, int] = {}
    for row, wanted in sorted(stated.items(), key=lambda entry: entry[1] is None):
        bits = _bits(lightpaths[row])
        choices = range(len(taken)) if wanted is None else [wanted]
        fibre = next((fibre for fibre in choices if not taken[fibre] & bits), None)
        if fibre is None:
            other = next(
                other
                for other, theirs in assigned.items()
                if theirs in choices and _bits(lightpaths[other]) & bits
            )
            rows = sorted([other, row])
            names = " and ".join(quote(lightpaths[at].name) for at in rows)
            slot = max(lightpaths[at].first_slot for at in rows)
            full = ", and no other fibre has room" if len(choices) > 1 else ""
            where = f"at slot {slot} on {topology.link_label(link)}{full}"
            raise InventoryError(f"The lightpaths {names} overlap {where}.", *rows)
        taken[fibre] |= bits
        assigned[row] = fibre
    return assigned
