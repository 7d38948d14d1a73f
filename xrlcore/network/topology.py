"""Nodes and fibre links."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from xrlcore.errors import InputError, unknown
from xrlcore.limits import MAX_FIBRES, MAX_KM, MAX_LINKS, MAX_NODES

if TYPE_CHECKING:
    import networkx as nx


class Frozen(BaseModel):
    """A value that is checked once, and can then be hashed and saved as JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


Decibels = Annotated[float, Field(ge=-100, le=200)]


class Node(Frozen):
    """`x` and `y` are longitude and latitude if the topology is geographic, else for drawing."""

    id: str
    label: str
    x: float | None = None
    y: float | None = None


class Link(Frozen):
    """One or more fibre pairs, side by side, between the nodes at positions `a` and `b`."""

    a: int = Field(ge=0)
    b: int = Field(ge=0)
    km: float = Field(ge=0, le=MAX_KM)
    fibres: int = Field(default=1, ge=1, le=MAX_FIBRES)
    gsnr_db: Decibels | None = None  # in 0.1 nm, at full load


Demand = tuple[int, int, float]
"""Source position, destination position and relative weight."""


class Topology(Frozen):
    """A simple undirected graph. Code refers to nodes and links by position in these lists."""

    name: str
    nodes: tuple[Node, ...] = Field(min_length=2, max_length=MAX_NODES)
    links: tuple[Link, ...] = Field(min_length=1, max_length=MAX_LINKS)
    geographic: bool = False
    demands: tuple[Demand, ...] = ()  # those that the topology's own file lists
    notes: tuple[str, ...] = ()  # what the reader merged, dropped or worked out

    @model_validator(mode="after")
    def _is_simple(self) -> Self:
        if len({node.id for node in self.nodes}) < len(self.nodes):
            raise ValueError("two nodes share an id")
        if any(link.a == link.b or max(link.a, link.b) >= len(self.nodes) for link in self.links):
            raise ValueError("a link does not join two different nodes of the topology")
        if len(self.link_between) < 2 * len(self.links):
            raise ValueError("two links join the same nodes")
        return self

    @cached_property
    def link_between(self) -> dict[tuple[int, int], int]:
        """The link that joins two nodes, in either order."""
        forward = {(link.a, link.b): index for index, link in enumerate(self.links)}
        return forward | {(b, a): index for (a, b), index in forward.items()}

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(node.label for node in self.nodes)

    @cached_property
    def ids(self) -> tuple[str, ...]:
        return tuple(node.id for node in self.nodes)

    @property
    def link_labels(self) -> list[str]:
        return [self.link_label(link) for link in range(len(self.links))]

    @cached_property
    def _positions(self) -> dict[str, int]:
        # Later entries win: an exact id, then an exact label, then either in another case.
        names = [(node.label, at) for at, node in enumerate(self.nodes)]
        names += [(node.id, at) for at, node in enumerate(self.nodes)]
        return {name.casefold(): at for name, at in names} | dict(names)

    @cached_property
    def parts(self) -> tuple[int, ...]:
        """For each node, the number of the connected part that it lies in."""
        import networkx as nx

        components = enumerate(nx.connected_components(self.graph()))
        part = {node: number for number, nodes in components for node in nodes}
        return tuple(part[node] for node in range(len(self.nodes)))

    @property
    def total_km(self) -> float:
        return sum(link.km for link in self.links)

    def knows(self, name: str) -> bool:
        return name in self._positions or name.strip().casefold() in self._positions

    def position(self, name: str) -> int:
        """The position of the node with this id or label."""
        found = self._positions.get(name, self._positions.get(name.strip().casefold()))
        if found is None:
            raise unknown("node", name, self.labels)
        return found

    def link(self, a: str, b: str) -> int:
        """The position of the link between two nodes given by id or label."""
        found = self.link_between.get((self.position(a), self.position(b)))
        if found is None:
            raise InputError(f"No link joins {a!r} and {b!r}.")
        return found

    def ids_of(self, nodes: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.ids[node] for node in nodes)

    def label_of(self, name: str) -> str:
        """The label of the node with this id or label."""
        return self.labels[self.position(name)]

    def link_ids(self, index: int) -> tuple[str, str]:
        link = self.links[index]
        return self.ids[link.a], self.ids[link.b]

    def link_label(self, index: int) -> str:
        link = self.links[index]
        return f"{self.labels[link.a]} – {self.labels[link.b]}"

    def with_fibres(self, fibres: Mapping[int, int]) -> Topology:
        """This topology with another number of fibres on the links at these positions."""
        links = list(self.links)
        for index, count in fibres.items():
            if not 1 <= count <= MAX_FIBRES:
                raise InputError(
                    f"{self.link_label(index)} cannot have {count} fibres: a link has 1 to "
                    f"{MAX_FIBRES}."
                )
            links[index] = links[index].model_copy(update={"fibres": count})
        return self.model_copy(update={"links": tuple(links)})

    def graph(self) -> nx.Graph:
        """A new networkx graph over node positions. Edges carry `km` and `link`."""
        import networkx as nx

        graph = nx.empty_graph(len(self.nodes))
        for index, link in enumerate(self.links):
            graph.add_edge(link.a, link.b, km=link.km, link=index)
        return graph
