"""Step 4: exact TreeSHAP of the chosen surrogates, for every class, on the test split."""

from __future__ import annotations

import numpy as np

from xrlcore.attribution.choices import TARGETS
from xrlcore.attribution.dataset import sample_decisions, sample_rows
from xrlcore.attribution.results import ShapSummary
from xrlcore.attribution.summarise import direction, importance, rows_file
from xrlcore.attribution.surrogates import Surrogate, load_surrogate, model_file
from xrlcore.pipeline.steps.collect import collected
from xrlcore.pipeline.steps.table import FIT
from xrlcore.pipeline.task import Output, Work
from xrlcore.progress import Progress, part, silent
from xrlcore.sim.records import Array

OTHER_FAMILY_ROWS = 200  # enough to rank the features


def _shap(model: Surrogate, features: Array, progress: Progress) -> tuple[Array, Array, Array]:
    parts = []
    for start in range(0, len(features), 250):
        parts.append(model.shap(features[start : start + 250]))
        progress(min((start + 250) / len(features), 1))
    values, bases, outputs = zip(*parts, strict=True)
    return np.concatenate(values), bases[0], np.concatenate(outputs)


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
        files[f"{target}.parquet"] = rows_file(rows, weights, model.classes, values, output)
        by_family = {chosen: importance(values, weights)}
        for family in scores[target].families:
            if family != chosen:
                other = load_surrogate(fitted[model_file(target, family)])
                sizes = _shap(other, test.features[few], silent)[0]
                by_family[family] = importance(sizes, few_weights)
        summary[target] = ShapSummary(
            files=target,
            family=chosen,
            unit=model.unit,
            classes=model.classes.tolist(),
            base=base.tolist(),
            extra_features=rows.columns.extra,
            rows=len(rows),
            rejections=int(rows.rejected.sum()),
            importance=by_family,
            direction=direction(rows.features, values, weights),
            usual=np.quantile(train.features, [1e-4, 1 - 1e-4], axis=0, method="nearest").tolist(),
        )
    summary.setdefault("action", summary["outcome"])
    return Output(summary, files)
