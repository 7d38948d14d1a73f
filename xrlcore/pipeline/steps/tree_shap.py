"""Step 4: exact TreeSHAP of the chosen surrogates, for every class, on the test split."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from xrlcore.attribution.choices import TARGETS
from xrlcore.attribution.dataset import (
    Decisions,
    sample_decisions,
    sample_rows,
    shap_column,
    to_parquet,
)
from xrlcore.attribution.results import ShapSummary
from xrlcore.attribution.surrogates import Surrogate, load_surrogate, model_file
from xrlcore.pipeline.steps.collect import collected
from xrlcore.pipeline.steps.table import FIT
from xrlcore.pipeline.task import Output, Work
from xrlcore.progress import Progress, part, silent
from xrlcore.sim.records import Array

OTHER_FAMILY_ROWS = 200  # enough to rank the features
_STORED_STEP = 2.0**-15  # values are saved as multiples of this, which halves the files


def _shap(model: Surrogate, features: Array, progress: Progress) -> tuple[Array, Array, Array]:
    parts = []
    for start in range(0, len(features), 250):
        parts.append(model.shap(features[start : start + 250]))
        progress(min((start + 250) / len(features), 1))
    values, bases, outputs = zip(*parts, strict=True)
    return np.concatenate(values), bases[0], np.concatenate(outputs)


def _importance(values: Array, weights: Array) -> list[list[float]]:
    return list(np.average(np.abs(values), axis=0, weights=weights).T.round(6).tolist())


def _direction(features: Array, values: Array, weights: Array) -> list[list[float]]:
    def mean(array: Array) -> Array:
        return np.asarray(np.average(array, axis=0, weights=weights))

    x, y = (features - mean(features))[:, :, None], values - mean(values)
    spread = np.sqrt(mean(x * x) * mean(y * y))
    return list((mean(x * y) / np.where(spread > 0, spread, 1)).T.round(3).tolist())


def _rows_file(
    rows: Decisions, weights: Array, classes: Array, values: Array, output: Array
) -> bytes:
    table = rows.table().append_column("weight", pa.array(weights))
    stored = (np.round(values / _STORED_STEP) * _STORED_STEP).astype(np.float32)
    columns = {}
    for index, action in enumerate(classes):
        columns[f"output_{action}"] = output[:, index].astype(np.float32)
        for feature, name in enumerate(rows.columns.names):
            columns[shap_column(action, name)] = stored[:, feature, index]
    names = [*table.column_names, *columns]
    return to_parquet(pa.table([*table.columns, *columns.values()], names), list(columns))


def explain(work: Work) -> Output:
    fitted = work.inputs["fit"]
    scores = FIT.read(fitted)
    train, test = collected(work.inputs["collect"]).split()
    picked, weights = sample_decisions(test, work.options["rows"])
    rows = test[picked]
    few, few_weights = sample_rows(test.rejected, min(OTHER_FAMILY_ROWS, len(picked) // 4 + 1))
    targets = [t for t in TARGETS if model_file(t, scores[t].chosen) in fitted]
    summary: dict[str, ShapSummary] = {}
    files = {}
    for index, target in enumerate(targets):
        chosen = scores[target].chosen
        files[f"{target}.xz"] = fitted[model_file(target, chosen)]
        model = load_surrogate(files[f"{target}.xz"])
        values, base, output = _shap(model, rows.features, part(work.report, index, len(targets)))
        files[f"{target}.parquet"] = _rows_file(rows, weights, model.classes, values, output)
        importance = {chosen: _importance(values, weights)}
        for family in scores[target].families:
            if family != chosen:
                other = load_surrogate(fitted[model_file(target, family)])
                sizes = _shap(other, test.features[few], silent)[0]
                importance[family] = _importance(sizes, few_weights)
        summary[target] = ShapSummary(
            files=target,
            family=chosen,
            unit=model.unit,
            classes=model.classes.tolist(),
            base=base.tolist(),
            extra_features=rows.columns.extra,
            rows=len(rows),
            rejections=int(rows.rejected.sum()),
            importance=importance,
            direction=_direction(rows.features, values, weights),
            usual=np.quantile(train.features, [1e-4, 1 - 1e-4], axis=0, method="nearest").tolist(),
        )
    summary.setdefault("action", summary["outcome"])
    return Output(summary, files)
