"""The observation's columns: the paper's names, and the operator's."""

import numpy as np
from numpy.typing import NDArray

from xrlcore.sim.records import INIT_INDEX, REQUEST_FEATURES, ROUTE_FEATURES, Array

_REQUEST = {"bit_rate": "Bit rate", "src_node": "Source", "dst_node": "Destination"}
_ROUTE = {
    "init_index": "first slot that fits",
    "req_slots": "slots needed",
    "free_sl_block": "size of first block",
    "free_sl_path": "free slots",
    "avg_sl_path": "mean block size",
}


def feature_count(k: int) -> int:
    return REQUEST_FEATURES + ROUTE_FEATURES * k


def feature_names(k: int) -> list[str]:
    """As in the paper, with routes counted from 0. For data sets, tooltips and exports."""
    return [*_REQUEST, *(f"{name}_{x}" for x in range(k) for name in _ROUTE)]


def route_label(x: int) -> str:
    """People count routes from 1."""
    return f"Route {x + 1}"


def action_labels(k: int) -> list[str]:
    return [*(route_label(x) for x in range(k)), "Reject"]


def feature_labels(k: int) -> list[str]:
    routes = (f"{route_label(x)}: {label}" for x in range(k) for label in _ROUTE.values())
    return [*_REQUEST.values(), *routes]


def group_labels(k: int) -> list[str]:
    return ["The request", *(route_label(x) for x in range(k))]


def feature_groups(k: int) -> NDArray[np.int64]:
    """Each feature's position in `group_labels`."""
    return np.repeat(np.arange(k + 1), [REQUEST_FEATURES] + [ROUTE_FEATURES] * k)


def route_columns(features: Array, column: int) -> Array:
    """One of the five route features (INIT_INDEX and so on), for every route."""
    return features[..., REQUEST_FEATURES + column :: ROUTE_FEATURES]


def action_masks(features: Array) -> NDArray[np.bool_]:
    """Which actions would not fail: the routes that fit, and reject."""
    starts = route_columns(features, INIT_INDEX)
    masks = np.ones((*starts.shape[:-1], starts.shape[-1] + 1), dtype=bool)
    np.greater_equal(starts, 0, out=masks[..., :-1])
    return masks


def describe_value(feature: int, value: float, node_labels: tuple[str, ...]) -> str:
    """A feature's value with its unit, as an operator would say it."""
    if feature < REQUEST_FEATURES:
        return node_labels[int(value)] if feature else f"{value:g} Gb/s"
    name = list(_ROUTE)[(feature - REQUEST_FEATURES) % ROUTE_FEATURES]
    if name == "init_index":
        return "no block" if value < 0 else f"slot {value:g}"
    if value == 0 and name in ("free_sl_block", "req_slots"):
        return "no block" if name == "free_sl_block" else "no route"
    return f"{round(float(value), 1):g} slot{'' if value == 1 else 's'}"


def lacks_block(features: Array) -> NDArray[np.bool_]:
    """Where a value stands for "no block is large enough", and so is not a low value."""
    names = feature_names((features.shape[-1] - REQUEST_FEATURES) // ROUTE_FEATURES)
    none = {"init_index": -1.0, "free_sl_block": 0.0}
    return np.asarray(features == [none.get(name.rpartition("_")[0], np.nan) for name in names])
