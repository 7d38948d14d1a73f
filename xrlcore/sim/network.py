"""A topology with its spectrum, its candidate routes and what is lit from the start."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from xrlcore.errors import InputError, unknown
from xrlcore.network.inventory import assign_fibres, reserved_slots
from xrlcore.network.modes import Mode, noise
from xrlcore.network.routes import Path, RouteTable
from xrlcore.sim.compiled.bitsets import pack, unpack
from xrlcore.sim.compiled.fit import narrowest_mode
from xrlcore.sim.records import FIBRE_BITS, LIGHTPATH, Array, Fabric, Words
from xrlcore.sim.route import Route
from xrlcore.sim.scenario import OpticalLayer


class Network:
    """What stays fixed during a run. Get one from `Scenario.network`.

    `table` lists every path that a lightpath may refer to: the candidates, then any others.
    """

    def __init__(self, layer: OpticalLayer, table: RouteTable, k: int) -> None:
        self.layer, self.k = layer, k
        self.topology, self.slots = layer.topology, layer.slots
        self.transmission = layer.transmission
        self.directions = layer.directions  # grids a link: 1 if shared, else 2
        links = self.topology.links
        self.grid_count = self.directions * len(links)
        self.fibres = np.repeat([link.fibres for link in links], self.directions).astype(np.int32)
        """By grid."""
        self.candidate_count = int(table.size.sum())
        self._link_noise = [noise(link.gsnr_db) for link in links]
        self._fibre_bits = np.ceil(np.log2(self.fibres)).astype(np.int64)
        self._grid_between = np.zeros((len(self.topology.nodes),) * 2, dtype=np.int32)
        for index, link in enumerate(links):
            grids = self.grids_of(index)
            self._grid_between[[link.a, link.b], [link.b, link.a]] = grids[0], grids[-1]
        self._candidates = table
        self._use_paths(table.extended([lightpath.nodes for lightpath in layer.lightpaths]))

    def with_layer(self, layer: OpticalLayer) -> Network:
        """The same candidate routes, over the same links with other fibres."""
        return Network(layer, self._candidates, self.k)

    def grids_of(self, link: int) -> range:
        return range(link * self.directions, (link + 1) * self.directions)

    def grid_label(self, grid: int) -> str:
        """The link's name, with an arrow if each direction has its own spectrum."""
        if self.directions == 1:
            return self.topology.link_label(grid)
        link, labels = self.topology.links[grid // 2], self.topology.labels
        tail, head = (link.b, link.a) if grid % 2 else (link.a, link.b)
        return f"{labels[tail]} → {labels[head]}"

    def along(self, nodes: Sequence[int]) -> Route:
        """The route through these nodes, whether or not it is a candidate."""
        grids = tuple(int(self._grid_between[hop]) for hop in pairwise(nodes))
        links = tuple(self.topology.link_between[hop] for hop in pairwise(nodes))
        km = sum(self.topology.links[link].km for link in links)
        summed = sum(self._link_noise[link] for link in links)
        gsnr_db = None if math.isnan(summed) else float(self.transmission.route_gsnr_db(summed))
        return Route(tuple(nodes), links, grids, km, gsnr_db, self.transmission)

    def route(self, index: int) -> Route:
        """The route that a decision or a lightpath refers to."""
        return self.along(self.table.path(index))

    def candidates(self, src: int, dst: int) -> list[Route]:
        first = self.table.first[src, dst]
        return [self.route(first + x) for x in range(self.table.size[src, dst])]

    def choice(self, index: int) -> int | None:
        """The position of a path among the candidates of its pair, if it is one of them."""
        path = self.table.path(index)
        ends = path[0], path[-1]
        first, size = int(self.table.first[ends]), int(self.table.size[ends])
        if index < self.candidate_count:
            return index - first
        return next((x for x in range(size) if self.table.path(first + x) == path), None)

    def width_in(self, mode: Mode, bit_rate: float) -> int:
        """The slots that a request would need in one mode."""
        return narrowest_mode(self.transmission.carriers([mode]), bit_rate, self.fabric.guard)[1]

    def widths(self, routes: Array, bit_rates: Iterable[float]) -> Array:
        """(route, bit rate): the slots needed, or 0 where out of reach."""
        sets, which = np.unique(self.fabric.mode_set[routes], return_inverse=True)
        rates, guard = list(bit_rates), self.fabric.guard
        tables = self.fabric.modes[sets].tolist()
        widths = [[narrowest_mode(modes, rate, guard)[1] for rate in rates] for modes in tables]
        return np.array(widths, dtype=np.int64).reshape(len(sets), len(rates))[which]

    @cached_property
    def efficiency(self) -> Array:
        """By candidate route: the Gb/s in a slot of its densest mode, or 0 where out of reach."""
        gbps, slots = np.moveaxis(self.fabric.modes, -1, 0)
        by_set = (gbps / np.maximum(slots, 1)).max(axis=1)
        return np.asarray(by_set[self.fabric.mode_set[: self.candidate_count]])

    def typical_width(self, bit_rate: float) -> float:
        """Roughly the slots that this rate needs on an average candidate. For scaling only."""
        return bit_rate / max(float(self.efficiency.mean()), 1.0) + self.fabric.guard

    def crossings(self, routes: Array) -> tuple[Array, Array]:
        """For every hop of these routes: the position in `routes`, and the grid."""
        begin = self.fabric.start[routes]
        hops = self.fabric.start[routes + 1] - begin
        owner = np.repeat(np.arange(len(routes)), hops)
        within = np.arange(len(owner)) - (np.cumsum(hops) - hops)[owner]
        return owner, self.fabric.grids[begin[owner] + within]

    def fibres_taken(self, lightpaths: Array) -> Array:
        """The fibre on every hop of these LIGHTPATH records, in the order of `crossings`."""
        owner, shift, bits = self._fibre_fields(lightpaths["route"])
        return np.asarray((lightpaths["fibres"][owner] >> shift) & ((1 << bits) - 1))

    def set_fibres(self, lightpaths: Array, fibres: Array) -> None:
        """The reverse of `fibres_taken`."""
        owner, shift, _ = self._fibre_fields(lightpaths["route"])
        lightpaths["fibres"] = 0
        np.bitwise_or.at(lightpaths["fibres"], owner, fibres.astype(np.int64) << shift)

    @cached_property
    def every_slot(self) -> Words:
        """(fibre, grid, word): the spectrum with nothing lit and nothing reserved."""
        exists = np.arange(self.fibres.max())[:, None] < self.fibres
        return exists[..., None] * pack(np.ones(self.slots, dtype=bool))

    @cached_property
    def usable(self) -> Words:
        """(fibre, grid, word): the spectrum with nothing lit."""
        size = 8 * self.every_slot.shape[-1]
        by_link = reserved_slots(self.topology, self.layer.reserved)
        data = b"".join((bits % 2 ** (8 * size)).to_bytes(size, "little") for bits in by_link)
        reserved = np.frombuffer(data, dtype=np.uint64).reshape(len(by_link), -1)
        return self.every_slot & ~reserved.repeat(self.directions, axis=0)

    @cached_property
    def reserved(self) -> Array:
        """(grid, slot): True where nothing may be lit, on any fibre."""
        return ~unpack(self.usable[0], self.slots)

    @cached_property
    def inventory(self) -> Array:
        """The LIGHTPATH records that are lit at time 0, in the order of their rows."""
        rows, shared = self.layer.lightpaths, self.directions == 1
        records = np.zeros(len(rows), dtype=LIGHTPATH)
        records["request"] = -1 - np.arange(len(rows))
        records["route"] = self.candidate_count + np.arange(len(rows))
        records["end"] = [math.inf if row.ends is None else row.ends for row in rows]
        records["bit_rate"] = [row.bit_rate or 0 for row in rows]
        records["slot"] = [row.first_slot for row in rows]
        records["width"] = [row.slots for row in rows]
        fibres = assign_fibres(self.topology, rows, self.layer.reserved, self.slots, shared)
        self.set_fibres(records, np.array([fibre for hops in fibres for fibre in hops]))
        return records

    def lightpath_name(self, request: int) -> str:
        return self.layer.lightpaths[-1 - request].name if request < 0 else f"request {request}"

    def lightpath_named(self, name: str) -> int:
        """The `request` field of the inventory's lightpath with this name."""
        names = [lightpath.name for lightpath in self.layer.lightpaths]
        if name not in names:
            raise unknown("lightpath", name, names)
        return -1 - names.index(name)

    def including(self, path: Path) -> tuple[Network, int]:
        """This network with one more path for lightpaths to lie on, and that path's index."""
        network = copy.copy(self)
        network._use_paths(self.table.extended([path]))
        return network, len(self.table.start) - 1

    def relaxed(self, link: int) -> Network:
        """This network with unlimited spectrum on one link."""
        kept = self.fabric.grids // self.directions != link
        start = np.concatenate([[0], np.cumsum(kept)])[self.fabric.start].astype(np.int32)
        network = copy.copy(self)
        network.fabric = self.fabric._replace(start=start, grids=self.fabric.grids[kept])
        network.inventory = self.inventory.copy()
        grids = self.crossings(self.inventory["route"])[1]
        fibres = self.fibres_taken(self.inventory)[grids // self.directions != link]
        network.set_fibres(network.inventory, fibres)
        return network

    def _use_paths(self, table: RouteTable) -> None:
        # Neighbours in the flat node list are hops, except across the end of a route.
        grids = np.delete(
            self._grid_between[table.nodes[:-1], table.nodes[1:]], table.start[1:-1] - 1
        )
        start: Array = table.start - np.arange(len(table.start), dtype=np.int32)

        def summed(by_link: Sequence[float] | Array) -> Array:
            return np.add.reduceat(np.asarray(by_link)[grids // self.directions], start[:-1])

        if self._fibre_bits.any():
            self._check_fibre_bits(table, summed(self._fibre_bits[:: self.directions]))
        km = summed([link.km for link in self.topology.links])
        gsnr_db = self.transmission.route_gsnr_db(summed(self._link_noise))
        mode_set, modes = self.transmission.tabulate(km, gsnr_db)
        self.table = table
        self.fabric = Fabric(
            slots=self.slots,
            guard=self.transmission.guard_slots,
            k=self.k,
            first=table.first,
            size=table.size,
            start=start,
            grids=grids,
            hops=np.diff(start),
            mode_set=mode_set,
            modes=modes,
            fibres=self.fibres,
        )

    def _check_fibre_bits(self, table: RouteTable, bits: Array) -> None:
        if bits.max() > FIBRE_BITS:
            path, labels = table.path(int(bits.argmax())), self.topology.labels
            raise InputError(
                f"A route from {labels[path[0]]} to {labels[path[-1]]} crosses too many links with "
                f"several fibres. The limit is {FIBRE_BITS} with 2 fibres, {FIBRE_BITS // 2} with "
                f"up to 4, or {FIBRE_BITS // 3} with more."
            )

    def _fibre_fields(self, routes: Array) -> tuple[Array, Array, Array]:
        """For every hop: its route's position, and where in the record's `fibres` it lies."""
        owner, grids = self.crossings(routes)
        bits = self._fibre_bits[grids]
        before = np.cumsum(bits) - bits
        return owner, before - before[np.searchsorted(owner, owner)], bits
