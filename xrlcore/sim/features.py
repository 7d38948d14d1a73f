"""The table of features: an observation's columns, by the paper's names and the operator's.

The simulator fills the paper's 3 + 5k columns, which never change. Any other feature comes after
them, and only for a policy that lists it, so adding one leaves older agents and studies alone.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xrlcore.errors import InputError
from xrlcore.sim.records import INIT_INDEX, REQUEST_FEATURES, ROUTE_FEATURES, Array

NO_BLOCK = "no block"


class Feature(NamedTuple):
    name: str  # for data sets, tooltips and exports; it counts routes from 0
    label: str
    unit: str = ""  # "node" and "slot" are positions; "slots" is a size
    group: int = 0  # position in `FeatureTable.group_labels`
    absent: tuple[float, str] | None = None  # a value that is no measurement, and what it means


_REQUEST = (
    Feature("bit_rate", "Bit rate", "Gb/s"),
    Feature("src_node", "Source", "node"),
    Feature("dst_node", "Destination", "node"),
)
_ROUTE = (
    Feature("init_index", "first slot that fits", "slot", absent=(-1, NO_BLOCK)),
    Feature("req_slots", "slots needed", "slots", absent=(0, "no route")),
    Feature("free_sl_block", "size of first block", "slots", absent=(0, NO_BLOCK)),
    Feature("free_sl_path", "free slots", "slots"),
    Feature("avg_sl_path", "mean block size", "slots"),
)


def route_label(x: int) -> str:
    """People count routes from 1."""
    return f"Route {x + 1}"


def action_labels(k: int) -> list[str]:
    return [*(route_label(x) for x in range(k)), "Reject"]


def _of_route(feature: Feature, x: int) -> Feature:
    label = f"{route_label(x)}: {feature.label}"
    return feature._replace(name=f"{feature.name}_{x}", label=label, group=x + 1)


@dataclass(frozen=True)
class FeatureTable:
    """The columns that a policy sees: the paper's for k routes, and then those named in `extra`.

    Extra columns named NAME_0 to NAME_{k-1} are one feature of each route.
    """

    k: int
    extra: tuple[str, ...] = ()

    @classmethod
    def named(cls, names: Sequence[str]) -> FeatureTable:
        """The table with these `names`, which is how studies and agents store it."""
        k = sum(f"{_ROUTE[0].name}_{x}" in names for x in range(len(names)))
        paper = cls(k).names
        if list(names[: len(paper)]) != paper:
            raise InputError("These features do not begin with the paper's, in its order.")
        return cls(k, tuple(names[len(paper) :]))

    @cached_property
    def rows(self) -> list[Feature]:
        routes = (_of_route(feature, x) for x in range(self.k) for feature in _ROUTE)
        return [*_REQUEST, *routes, *map(self._extra_row, self.extra)]

    def _extra_row(self, name: str) -> Feature:
        stem = name.rpartition("_")[0]
        family = [f"{stem}_{x}" for x in range(self.k)]
        if name in family and set(family) <= set(self.extra):
            return _of_route(Feature(stem, stem), family.index(name))
        return Feature(name, name, group=self.k + 1)

    def __len__(self) -> int:
        return self.paper_count + len(self.extra)

    @cached_property
    def paper_count(self) -> int:
        return REQUEST_FEATURES + ROUTE_FEATURES * self.k

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.rows]

    @property
    def labels(self) -> list[str]:
        return [feature.label for feature in self.rows]

    @property
    def groups(self) -> NDArray[np.int64]:
        """Each feature's position in `group_labels`."""
        return np.array([feature.group for feature in self.rows])

    @property
    def group_labels(self) -> list[str]:
        """The request, each route, and the extra features that belong to no route, if any."""
        labels = ["The request", *map(route_label, range(self.k)), "Other features"]
        return labels[: self.groups.max() + 1]

    def of_routes(self, features: Array, column: int) -> Array:
        """One of the paper's five route features (INIT_INDEX and so on), for every route."""
        return features[..., REQUEST_FEATURES + column : self.paper_count : ROUTE_FEATURES]

    def masks(self, features: Array) -> NDArray[np.bool_]:
        """Which actions would not fail: the routes that fit, and reject."""
        masks = np.ones((*features.shape[:-1], self.k + 1), dtype=bool)
        np.greater_equal(self.of_routes(features, INIT_INDEX), 0, out=masks[..., :-1])
        return masks

    def describe(self, column: int, value: float, node_labels: Sequence[str]) -> str:
        """A feature's value with its unit, as an operator would say it."""
        unit, absent = self.rows[column].unit, self.rows[column].absent
        if absent and value == absent[0]:
            return absent[1]
        if unit == "node":
            return node_labels[int(value)]
        if unit == "slot":
            return f"slot {value:g}"
        if unit == "slots":
            return "1 slot" if value == 1 else f"{round(float(value), 1):g} slots"
        return f"{value:g} {unit}" if unit else f"{value:.4g}"

    def lacks_block(self, features: Array) -> NDArray[np.bool_]:
        """Where a value stands for "no block is large enough", and so is not a low value."""
        meanings = (feature.absent or (np.nan, "") for feature in self.rows)
        marks = [value if meaning == NO_BLOCK else np.nan for value, meaning in meanings]
        return np.asarray(features == marks)

    def checked(self, features: Array) -> NDArray[np.float32]:
        """Rows from outside the simulator, as kernels need them."""
        rows = np.ascontiguousarray(features, dtype=np.float32)
        if rows.shape[1:] != (len(self),):
            raise InputError(f"Expected rows of {len(self)} features; got {rows.shape}.")
        return rows
