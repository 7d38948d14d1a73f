"""From the SHAP values of many decisions to what a study keeps of them."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from xrlcore.attribution.dataset import Decisions, shap_column, to_parquet
from xrlcore.sim.records import Array

_STORED_STEP = 2.0**-15  # values are saved as multiples of this, which halves the files


def importance(values: Array, weights: Array) -> list[list[float]]:
    """(class, feature): the weighted mean size of values that are (row, feature, class)."""
    return list(np.average(np.abs(values), axis=0, weights=weights).T.round(6).tolist())


def direction(features: Array, values: Array, weights: Array) -> list[list[float]]:
    """(class, feature): the correlation of a feature's value with its push."""

    def mean(array: Array) -> Array:
        return np.asarray(np.average(array, axis=0, weights=weights))

    x, y = (features - mean(features))[:, :, None], values - mean(values)
    spread = np.sqrt(mean(x * x) * mean(y * y))
    return list((mean(x * y) / np.where(spread > 0, spread, 1)).T.round(3).tolist())


def rows_file(
    rows: Decisions, weights: Array, classes: Array, values: Array, output: Array
) -> bytes:
    table = rows.table().append_column("weight", pa.array(weights))
    # Rounding the running sums keeps a row's total as close as any single value.
    steps = np.diff(np.round(values.cumsum(axis=1, dtype=float) / _STORED_STEP), axis=1, prepend=0)
    stored = (steps * _STORED_STEP + 0.0).astype(np.float32)  # adding 0 turns -0 into 0
    columns = {}
    for index, action in enumerate(classes):
        columns[f"output_{action}"] = output[:, index].astype(np.float32)
        for feature, name in enumerate(rows.columns.names):
            columns[shap_column(action, name)] = stored[:, feature, index]
    names = [*table.column_names, *columns]
    return to_parquet(pa.table([*table.columns, *columns.values()], names), list(columns))
