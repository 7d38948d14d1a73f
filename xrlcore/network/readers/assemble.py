"""From a draft to a topology: merge links, settle lengths, and note every such step."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from statistics import median

from xrlcore.inputs.notes import note
from xrlcore.limits import MAX_FIBRES, MAX_LINKS
from xrlcore.network.readers.draft import Draft, Edge, Point
from xrlcore.network.topology import Demand, Link, Node, Topology
from xrlcore.text import plural, some

EARTH_RADIUS_KM = 6371.0
Lengths = dict[tuple[int, int], float | None]


def great_circle_km(a: Point, b: Point) -> float:
    lon_a, lat_a, lon_b, lat_b = map(math.radians, (*a, *b))
    across = math.cos(lat_a) * math.cos(lat_b) * math.sin((lon_b - lon_a) / 2) ** 2
    haversine = math.sin((lat_b - lat_a) / 2) ** 2 + across
    return 2 * EARTH_RADIUS_KM * math.asin(math.sqrt(min(haversine, 1)))


def assemble(draft: Draft, default_km: float | None) -> Topology:
    return _Assembly(draft).topology(default_km)


class _Assembly:
    def __init__(self, draft: Draft) -> None:
        self.draft, self.notes = draft, list(draft.notes)
        self.position = {name: at for at, name in enumerate(draft.sites)}
        self.labels = self._unique_labels()

    def topology(self, default_km: float | None) -> Topology:
        merged = self._merged_links()
        stated = {ends: edge.km for ends, edge in merged.items()}
        points, geographic = self._points(stated)
        lengths = self._measured(stated, points, geographic, default_km)
        links = tuple(
            Link(a=a, b=b, km=lengths[a, b] or 0.0, fibres=edge.fibres, gsnr_db=edge.gsnr_db)
            for (a, b), edge in merged.items()
        )
        nodes = [
            Node(id=name, label=label, x=point[0], y=point[1])
            if point
            else Node(id=name, label=label)
            for name, label, point in zip(self._ids(), self.labels, points, strict=True)
        ]
        topology = Topology(
            name=self.draft.name,
            nodes=tuple(nodes),
            links=links,
            geographic=geographic,
            demands=self._demands(),
        )
        sizes = [str(size) for _, size in Counter(topology.parts).most_common()]
        if len(sizes) > 1:
            self.notes.append(
                f"The network has {len(sizes)} disconnected parts, of {some(sizes)} nodes. "
                "Traffic runs only within each."
            )
        return topology.model_copy(update={"notes": tuple(self.notes)})

    def _named(self, pairs: Iterable[tuple[int, int]]) -> str:
        return some([f"{self.labels[a]} – {self.labels[b]}" for a, b in pairs])

    def _unique_labels(self) -> list[str]:
        sites = self.draft.sites
        counts = Counter(site.label for site in sites.values())
        taken, labels = set(counts), []
        for name, site in sites.items():
            label = site.label
            while counts[site.label] > 1 and label in taken:
                label = f"{label} ({name})"
            taken.add(label)
            labels.append(label)
        if repeated := [label for label, count in counts.items() if count > 1]:
            self.notes.append(
                f"Nodes with a repeated label are kept apart by their ids: {some(repeated)}."
            )
        return labels

    def _ids(self) -> list[str]:
        """In a trace, "3" must not mean one node as an id and another as a label."""
        if all(self.position.get(label, at) == at for at, label in enumerate(self.labels)):
            return list(self.position)
        self.notes.append("Some labels are other nodes' ids, so nodes go by their labels alone.")
        return self.labels

    def _merged_links(self) -> dict[tuple[int, int], Edge]:
        listed: dict[tuple[int, int], list[Edge]] = {}
        loops = []
        for edge in self.draft.edges:
            a, b = self.position[edge.a], self.position[edge.b]
            if a == b:
                loops.append(self.labels[a])
            else:
                listed.setdefault((min(a, b), max(a, b)), []).append(edge)
        if not listed:
            raise self.draft.error("it has no link between two different nodes")
        if len(listed) > MAX_LINKS:
            raise self.draft.error(f"it has {len(listed):,} links; the limit is {MAX_LINKS:,}")
        if loops:
            self.notes.append(f"Dropped {plural(len(loops), 'self-loop')}, at {some(loops)}.")

        merged, two_way, parallel, unequal, crowded = {}, 0, [], [], []
        for ends, edges in listed.items():
            ways = [[e for e in edges if e.a == end or e.is_whole_line] for end in edges[0][:2]]
            kms = [edge.km for edge in edges if edge.km is not None]
            gsnrs = [edge.gsnr_db for edge in edges if edge.gsnr_db is not None]
            fibres = max(sum(edge.fibres for edge in way) for way in ways)
            km = min(kms, default=None)
            two_way += len({edge.a for edge in edges if not edge.is_whole_line}) == 2
            if max(map(len, ways)) > 1:
                parallel.append(ends)
                km = max(kms, default=None)  # a lightpath may be put on any of the fibres
            elif kms and max(kms) - min(kms) > 1e-6:
                unequal.append(ends)
            if fibres > MAX_FIBRES:
                crowded.append(ends)
            merged[ends] = Edge(
                *edges[0][:2], km, min(fibres, MAX_FIBRES), min(gsnrs, default=None)
            )

        if two_way:
            self.notes.append(
                f"Merged {plural(two_way, 'two-way link')} listed in both directions."
            )
        if unequal:
            self.notes.append(f"Kept the shortest of differing lengths: {self._named(unequal)}.")
        if parallel:
            note(
                f"{self.draft.where}: parallel links became the fibres of one link, as long as the "
                f"longest: {self._named(parallel)}."
            )
        if crowded:
            note(
                f"{self.draft.where}: kept only {MAX_FIBRES} fibres, the limit, on "
                f"{self._named(crowded)}."
            )
        return merged

    def _points(self, stated: Lengths) -> tuple[list[Point | None], bool]:
        """Each node's position, and whether those are places on the Earth."""
        sites = self.draft.sites.values()
        claimed = any(site.degrees for site in sites)
        points = [site.degrees if claimed else site.drawn for site in sites]
        known = [point for point in points if point]
        if len(set(known)) < 2:
            self.notes.append("The nodes have no coordinates, so the drawing follows the links.")
            return [None] * len(points), False

        geographic = all(abs(x) <= 180 and abs(y) <= 90 for x, y in known)
        ratios = [
            great_circle_km(start, end) / km
            for (a, b), km in stated.items()
            if geographic and km and (start := points[a]) and (end := points[b])
        ]
        # A fibre may wander, but is never much shorter than the great circle. Positions that
        # are not called longitude and latitude need the stated lengths to bear them out.
        if claimed:
            geographic &= not ratios or median(ratios) < 2
        else:
            geographic &= bool(ratios) and 0.5 < median(ratios) < 2
        if not geographic:
            self.notes.append("The coordinates are not geographic; they serve only for drawing.")
            return points, False
        points = [None if point == (0, 0) else point for point in points]  # a usual placeholder
        if absent := [label for label, p in zip(self.labels, points, strict=True) if not p]:
            self.notes.append(f"No coordinates for {some(absent)}.")
        return points, True

    def _measured(
        self, stated: Lengths, points: list[Point | None], geographic: bool, default: float | None
    ) -> Lengths:
        measured = {
            (a, b): great_circle_km(start, end)
            for (a, b), km in stated.items()
            if km is None and geographic and (start := points[a]) and (end := points[b])
        }
        unknown = [ends for ends, km in stated.items() if km is None and ends not in measured]
        if unknown and default is None:
            ends = sorted({node for link in unknown for node in link})
            names = some([self.labels[n] for n in ends if not (geographic and points[n])], 12)
            cause = f"there are no coordinates for {names}"
            if any(points) and not geographic:
                cause = f"the coordinates of {names} are pixels or a drawing, not degrees"
            unused = some([repr(name) for name in self.draft.unused])
            rename = f" If {unused} holds the lengths, rename it to 'km'." if unused else ""
            raise self.draft.error(
                f"no length is stated for {plural(len(unknown), 'link')}, and {cause}.{rename} "
                "Add the lengths, or set default_km to give each of those links that length"
            )
        if measured:
            self.notes.append(
                f"No length is stated for {plural(len(measured), 'link')}: used the great-circle "
                f"distance (R = {EARTH_RADIUS_KM:.0f} km). Real fibre is longer."
            )
        if unknown:
            self.notes.append(
                f"Gave default_km = {default:g} km to {plural(len(unknown), 'link')} of unknown "
                f"length: {self._named(unknown)}."
            )
        lengths = stated | measured | dict.fromkeys(unknown, default)
        if zero := [ends for ends, km in lengths.items() if km == 0]:
            self.notes.append(f"Kept {plural(len(zero), 'link')} of 0 km: {self._named(zero)}.")
        return lengths

    def _demands(self) -> tuple[Demand, ...]:
        weights, mirrored = demand_weights(self.draft)
        if weights:
            listed = plural(len(weights) // (1 + mirrored), "demand")
            ways = " one way only; each counts in both directions" if mirrored else ""
            self.notes.append(f"It lists {listed}{ways}. They apply when traffic is 'demands'.")
        at = self.position
        return tuple(sorted((at[a], at[b], weight) for (a, b), weight in weights.items()))


def demand_weights(draft: Draft) -> tuple[dict[tuple[str, str], float], bool]:
    """By the nodes' ids; and whether they were listed one way only, and so are mirrored."""
    weights: dict[tuple[str, str], float] = {}
    for a, b, weight in draft.demands:
        if a != b and weight > 0:
            weights[a, b] = weights.get((a, b), 0) + weight
    if any((b, a) in weights for a, b in weights):
        return weights, False
    return weights | {(b, a): weight for (a, b), weight in weights.items()}, True
