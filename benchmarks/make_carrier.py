"""Write the generated tables of the `carrier` scenario. Needs GNPy: see `make gnpy`.

.venv/gnpy/bin/python -m benchmarks.make_carrier
"""

from __future__ import annotations

import csv
import json
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from xrlcore.inputs.columns import squeeze
from xrlcore.network.inventory import reserved_slots
from xrlcore.network.readers import read_topology
from xrlcore.network.tables.nodes import path_text
from xrlcore.network.topology import Topology
from xrlcore.sim.presets import CARRIER, load_scenario
from xrlcore.sim.route import Route
from xrlcore.sim.scenario import Scenario

SPELLINGS = {
    "Muenchen": "München",
    "Nuernberg": "Nürnberg",
    "Duesseldorf": "Düsseldorf",
    "Koeln": "Köln",
}
SECOND_FIBRES = [
    ("Frankfurt", "Köln"),
    ("Nürnberg", "Stuttgart"),
    ("Frankfurt", "Nürnberg"),
    ("Hannover", "Dortmund"),
    ("Hannover", "Leipzig"),
]
FIBRE_OVER_GREAT_CIRCLE = 1.3
LIT_FOR_GOOD = 0.31  # of all slots
CHURN = 0.25  # of the lightpaths ever lit, those that have since been cancelled
REFUSED = ("Hamburg", "München", 400)
SEED = 0


def public_network() -> Topology:
    found = read_topology("nobel-germany")
    names = (SPELLINGS.get(label, label) for label in found.labels)
    nodes = [
        node.model_copy(update={"id": name, "label": name})
        for node, name in zip(found.nodes, names, strict=True)
    ]
    links = [
        link.model_copy(update={"km": round(link.km * FIBRE_OVER_GREAT_CIRCLE)})
        for link in found.links
    ]
    topology = Topology(
        name="germany", nodes=tuple(nodes), links=tuple(links), demands=found.demands
    )
    return topology.with_fibres({topology.link(*ends): 2 for ends in SECOND_FIBRES})


def designed_by_gnpy(topology: Topology, folder: Path) -> Scenario:
    """Standard fibre and GNPy's example amplifiers, loaded with 64 GBd channels 75 GHz apart."""
    library = json.loads((files("gnpy") / "example-data" / "eqpt_config.json").read_text())
    library["SI"][0] |= {"baud_rate": 64e9, "spacing": 75e9, "f_max": 196.05e12, "power_dbm": 2}
    library["Span"][0] |= {"max_length": 100, "con_in": 0.5, "con_out": 0.5, "EOL": 1}
    elements: list[dict[str, Any]] = []
    wires = []
    for name in topology.labels:
        elements += [{"uid": name, "type": "Roadm"}, {"uid": f"trx {name}", "type": "Transceiver"}]
        wires += [(name, f"trx {name}"), (f"trx {name}", name)]
    for (a, b), link in topology.link_between.items():
        start, end = topology.labels[a], topology.labels[b]
        uid = f"{start} to {end}"
        span = {"length": topology.links[link].km, "length_units": "km", "loss_coef": 0.2}
        elements.append({"uid": uid, "type": "Fiber", "type_variety": "SSMF", "params": span})
        wires += [(start, uid), (uid, end)]
    connections = [{"from_node": start, "to_node": end} for start, end in wires]
    network, equipment = folder / "network.json", folder / "equipment.json"
    network.write_text(json.dumps({"elements": elements, "connections": connections}))
    equipment.write_text(json.dumps(library))
    return load_scenario(network, equipment=equipment, load=0)


def write_topology(topology: Topology, designed: Topology) -> None:
    labels = topology.labels
    nodes = [{"id": node.id, "longitude": node.x, "latitude": node.y} for node in topology.nodes]
    links = []
    for link in topology.links:
        source, target = labels[link.a], labels[link.b]
        gsnr_db = round(designed.links[designed.link(source, target)].gsnr_db or 0, 2)
        ends = {"source": source, "target": target}
        links.append(ends | {"km": link.km, "fibres": link.fibres, "gsnr_db": gsnr_db})

    def one_a_line(entries: Iterable[object]) -> str:
        return ",\n".join(f"  {json.dumps(entry, ensure_ascii=False)}" for entry in entries)

    text = f'{{"nodes": [\n{one_a_line(nodes)}\n], "links": [\n{one_a_line(links)}\n]}}\n'
    CARRIER.with_name("germany.json").write_text(text, encoding="utf-8")
    demands = [(labels[src], labels[dst], f"{weight:g}") for src, dst, weight in topology.demands]
    write_table("demands.csv", "source,target,weight", demands)


def write_table(name: str, header: str, rows: Iterable[Sequence[object]]) -> None:
    with CARRIER.with_name(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(","), *rows])


@dataclass(eq=False)
class Lit:
    route: Route
    bit_rate: float
    first_slot: int
    fibres: list[int]
    ends: int | None = None

    @property
    def slots(self) -> int:
        return self.route.slots_needed(self.bit_rate)

    @property
    def bits(self) -> int:
        return ((1 << self.slots) - 1) << self.first_slot


class History:
    """Years of orders and cancellations, which leave the gaps that a real spectrum has."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self.draw = scenario, random.Random(SEED)
        topology = scenario.topology
        by_link = zip(topology.links, reserved_slots(topology, scenario.reserved), strict=True)
        self.taken = [[reserved] * link.fibres for link, reserved in by_link]
        self.lit: list[Lit] = []

    @property
    def share(self) -> float:
        used = sum(entry.slots * entry.route.hops for entry in self.lit)
        return used / (self.scenario.slots * sum(map(len, self.taken)))

    def order(self) -> tuple[list[Route], float]:
        demands, rates = self.scenario.traffic or (), self.scenario.bit_rates
        src, dst, _ = self.draw.choices(demands, [demand[2] for demand in demands])[0]
        rate, _ = self.draw.choices(rates, [weight for _, weight in rates])[0]
        return self.scenario.network().candidates(src, dst), rate

    def placements(self, route: Route, bit_rate: float) -> list[Lit]:
        """Every place with room, from the lowest slot up."""
        found, width = [], route.slots_needed(bit_rate)
        for slot in range(self.scenario.slots - width + 1):
            bits = ((1 << width) - 1) << slot
            free = [
                [fibre for fibre, taken in enumerate(self.taken[link]) if not taken & bits]
                for link in route.links
            ]
            if all(free):
                found.append(Lit(route, bit_rate, slot, [fibres[0] for fibres in free]))
        return found

    def toggle(self, entry: Lit) -> None:
        """Light it, or cancel it if it is lit."""
        for link, fibre in zip(entry.route.links, entry.fibres, strict=True):
            self.taken[link][fibre] ^= entry.bits
        if entry in self.lit:
            self.lit.remove(entry)
        else:
            self.lit.append(entry)

    def grow(self) -> None:
        """First fit on the less loaded of the two best routes, then some cancellations."""
        while self.share < LIT_FOR_GOOD / (1 - CHURN):
            routes, rate = self.order()
            options = [
                places[0] for route in routes[:2] if (places := self.placements(route, rate))
            ]
            if options:
                self.toggle(min(options, key=lambda entry: entry.first_slot))
        while self.share > LIT_FOR_GOOD:
            self.toggle(self.draw.choice(self.lit))

    def refuse(self, source: str, target: str, bit_rate: float) -> None:
        """Add short-term orders, each at the slots where it takes most room from this demand."""
        ends = map(self.scenario.topology.position, (source, target))
        routes = self.scenario.network().candidates(*ends)

        def taken_from(room: list[Lit], entry: Lit) -> int:
            links = set(entry.route.links)
            return sum(bool(e.bits & entry.bits and links & {*e.route.links}) for e in room)

        while room := [entry for route in routes for entry in self.placements(route, bit_rate)]:
            options = []
            for _ in range(10):
                others, rate = self.order()
                options += self.placements(others[0], min(rate, 400))
            best = max(options, key=lambda entry: taken_from(room, entry), default=None)
            if best and taken_from(room, best):
                best.ends = self.draw.randint(10, 100)  # within the warm-up of a simulation
                self.toggle(best)

    def rows(self) -> Iterable[Sequence[object]]:
        scenario, numbers = self.scenario, Counter[str]()
        labels = scenario.topology.labels
        for entry in self.lit:
            nodes = entry.route.nodes
            cities = (labels[nodes[0]], labels[nodes[-1]])
            pair = "-".join(squeeze(city)[:3].upper() for city in cities)
            numbers[pair] += 1
            yield (
                f"{pair}-{numbers[pair]:02}",
                path_text(scenario.topology, nodes),
                scenario.thz(entry.first_slot + entry.slots / 2),
                f"{entry.slots * scenario.slot_ghz:g}",
                f"{entry.bit_rate:g}",
                entry.ends,
                "|".join(map(str, entry.fibres)),
            )


def main() -> None:
    topology = public_network()
    with TemporaryDirectory() as folder:
        designed = designed_by_gnpy(topology, Path(folder))
    print(f"add_drop_gsnr_db = {designed.add_drop_gsnr_db}, margin_db = {designed.margin_db}")
    write_topology(topology, designed.topology)

    history = History(load_scenario("carrier", lightpaths="none"))
    history.grow()
    history.refuse(*REFUSED)
    header = "name,nodes,centre_thz,ghz,bit_rate,ends,fibres"
    write_table("lightpaths.csv", header, sorted(history.rows(), key=lambda row: str(row[0])))
    print(f"{len(history.lit)} lightpaths hold {history.share:.1%} of the slots")


if __name__ == "__main__":
    main()
