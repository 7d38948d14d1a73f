"""A real network modelled in the plainest way, and random scenarios that use all its features."""

import math
import random
from itertools import groupby, pairwise, product
from typing import NamedTuple

import networkx as nx

from xrlcore.errors import InputError
from xrlcore.network.inventory import LitLightpath, Reserved
from xrlcore.network.modes import Mode
from xrlcore.network.topology import Link, Node, Topology
from xrlcore.sim.scenario import Scenario

EDGES = [(0, 1), (1, 2), (2, 3), (3, 4), (4, 0), (1, 3), (0, 2)]


def real_scenario(seed, **changes):
    """Five nodes with modes, GSNR, fibres, reserved ranges and an inventory."""
    rng = random.Random(seed)
    slots, most = rng.choice([12, 63, 64, 65, 128, 150]), rng.choice([1, 2, 3, 5])
    links = [
        Link(a=a, b=b, km=rng.randrange(50, 400), fibres=rng.randint(1, most), gsnr_db=gsnr_db)
        for a, b in EDGES
        for gsnr_db in [rng.uniform(17, 28)]
    ]
    nodes = [Node(id=str(at), label=f"Node {at}") for at in range(5)]
    topology = Topology(name="ring", nodes=nodes, links=links)
    scenario = Scenario(
        topology=topology,
        slots=slots,
        slot_ghz=rng.choice([12.5, 6.25]) if slots > 12 else 12.5,
        spectrum=rng.choice(["shared", "per-direction"]),
        load=slots * most / 3,
        mean_holding=10,
        bit_rates=[(100, 4), (250, 2), (400, 2), (1700, 1)],
        k=3,
        guard_slots=rng.randint(0, 1),
        transceivers=[
            Mode(name="100G", gbps=100, ghz=37.5, reach_km=900),
            Mode(name="200G", gbps=200, ghz=75, gsnr_db=13),
            Mode(name="200G narrow", gbps=200, ghz=40, gsnr_db=17, reach_km=500),
            Mode(name="400G", gbps=400, ghz=75, gsnr_db=20),
        ],
        add_drop_gsnr_db=30,
        margin_db=0.5,
        reserved=[
            Reserved(first_slot=slots - 2, slots=5),
            Reserved(between=rng.choice(EDGES), first_slot=rng.randrange(slots), slots=3),
        ],
    ).replace(**changes)
    for row in range(12):
        path = rng.choice(list(nx.all_simple_paths(topology.graph(), *rng.sample(range(5), 2))))
        counts = [links[topology.link_between[hop]].fibres for hop in pairwise(path)]
        lightpath = LitLightpath(
            name=f"LP {row}",
            nodes=path,
            first_slot=rng.randrange(slots),
            slots=rng.randint(1, 6),
            ends=rng.choice([None, rng.uniform(0, 20)]),
            fibres=[rng.randrange(count) for count in counts],
        )
        try:
            scenario = scenario.replace(lightpaths=(*scenario.lightpaths, lightpath))
        except InputError:  # it overlaps another
            continue
    return scenario


class Lit(NamedTuple):
    end: float
    cells: set  # of (hop, fibre, slot)


class PlainNetwork:
    """Sets of cells, and the rules as the manual words them."""

    def __init__(self, scenario):
        self.scenario, self.down, self.lit, self.taken = scenario, set(), {}, set()
        for row, path in enumerate(scenario.lightpaths):
            end = math.inf if path.ends is None else path.ends
            self.light(-1 - row, path.nodes, path.first_slot, path.slots, end, path.fibres)

    def hops(self, nodes):
        shared = self.scenario.spectrum == "shared"
        return [tuple(sorted(hop)) if shared else hop for hop in pairwise(nodes)]

    def link(self, hop):
        return self.scenario.topology.links[self.scenario.topology.link_between[hop]]

    def mode_and_width(self, nodes, bit_rate):
        scenario, links = self.scenario, [self.link(hop) for hop in pairwise(nodes)]
        terms = [link.gsnr_db for link in links] + [scenario.add_drop_gsnr_db]
        gsnr = 10 * math.log10(1 / sum(1 / 10 ** (db / 10) for db in terms))
        options = []
        for order, mode in enumerate(scenario.transceivers):
            reaches = mode.reach_km is None or sum(link.km for link in links) <= mode.reach_km
            if reaches and (mode.gsnr_db is None or gsnr >= mode.gsnr_db + scenario.margin_db):
                carriers = math.ceil(bit_rate / mode.gbps)
                width = carriers * math.ceil(mode.ghz / scenario.slot_ghz) + scenario.guard_slots
                options.append((width, carriers, order, mode))
        return (min(options)[3], min(options)[0]) if options else (None, 0)

    def free(self, hop, fibre):
        if set(hop) in map(set, self.down):
            return set()
        slots = {s for s in range(self.scenario.slots) if (hop, fibre, s) not in self.taken}
        for entry in self.scenario.reserved:
            if entry.between is None or set(entry.between) == set(hop):
                slots -= set(range(entry.first_slot, entry.first_slot + entry.slots))
        return slots

    def fibres(self, hop):
        return [self.free(hop, fibre) for fibre in range(self.link(hop).fibres)]

    def starts(self, nodes, width):
        starts = range(self.scenario.slots if width else 0)
        for fibres in map(self.fibres, self.hops(nodes)):
            starts = [s for s in starts if any(f.issuperset(range(s, s + width)) for f in fibres)]
        return starts

    def features(self, nodes, bit_rate):
        width = self.mode_and_width(nodes, bit_rate)[1]
        starts, free = self.starts(nodes, width), self.starts(nodes, 1)
        block = width - 1 + len(runs(starts)[0]) if starts else 0
        mean = len(free) / max(len(runs(free)), 1)
        return [starts[0] if starts else -1, width, block, len(free), mean]

    def lowest_fibres(self, nodes, slot, width):
        wanted = set(range(slot, slot + width))
        return tuple(
            min(at for at, free in enumerate(self.fibres(hop)) if wanted <= free)
            for hop in self.hops(nodes)
        )

    def light(self, identity, nodes, slot, width, end=math.inf, fibres=None):
        places = zip(
            self.hops(nodes), fibres or self.lowest_fibres(nodes, slot, width), strict=True
        )
        cells = {(*place, s) for place, s in product(places, range(slot, slot + width))}
        self.lit[identity] = Lit(end, cells)
        self.taken |= cells

    def release(self, ending):
        """End the lightpaths for which `ending(identity, lit)` holds, and return them."""
        identities = {identity for identity, lit in self.lit.items() if ending(identity, lit)}
        for identity in identities:
            self.taken -= self.lit.pop(identity).cells
        return identities

    def cut(self, link):
        self.down.add(link)
        return self.release(lambda _, lit: any(set(cell[0]) == set(link) for cell in lit.cells))

    @classmethod
    def like(cls, simulator, scenario):
        """With the lightpaths that a simulator holds."""
        plain, network = cls(scenario.replace(lightpaths=())), simulator.network
        for row in simulator.inventory(0):
            plain.light(row.name, row.nodes, row.first_slot, row.slots, fibres=row.fibres)
        links = network.topology.links
        plain.down = {(links[link].a, links[link].b) for link in simulator.down}
        return plain


def runs(numbers):
    """Ascending numbers, split where one is missing."""
    groups = groupby(enumerate(numbers), key=lambda entry: entry[1] - entry[0])
    return [[number for _, number in group] for _, group in groups]
