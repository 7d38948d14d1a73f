"""The policy's own Shapley values, on the runs that test its surrogates."""

from __future__ import annotations

import numpy as np

from xrlcore.attribution.choices import OWN, TARGETS
from xrlcore.attribution.dataset import TEST_SEEDS, Decisions, collect_decisions, sample_decisions
from xrlcore.attribution.results import PolicySummary
from xrlcore.attribution.shapley import explainer_of
from xrlcore.attribution.summarise import direction, importance, rows_file
from xrlcore.pipeline.subjects import checkpoints, policy_of
from xrlcore.pipeline.task import Output, Work
from xrlcore.progress import Progress, part
from xrlcore.sim.policy import Policy
from xrlcore.sim.traffic import Traffic


def explain_decisions(
    policy: Policy,
    decisions: Decisions,
    count: int,
    progress: Progress,
    trace: Traffic | None = None,
) -> tuple[dict[str, PolicySummary], dict[str, bytes]]:
    """The summary of each target, and the files of about `count` explained rows."""
    picked, weights = sample_decisions(decisions, count)
    rows, classes = decisions[picked], np.arange(decisions.k + 1)
    # A policy that never picks a full route has one set of values for both targets.
    targets = TARGETS[1:] if policy.uses_mask else TARGETS
    explainer = explainer_of(policy, trace, targets)
    values = np.empty((*rows.features.shape, len(explainer.base)), dtype=np.float32)
    for row, features in enumerate(rows.features):
        values[row] = explainer.by_feature(features).values
        progress((row + 1) / len(rows))
    outputs = explainer.probabilities(rows.features)
    summary, files = {}, {}
    for index, target in enumerate(targets):
        own = classes + index * len(classes)
        pushes = values[:, :, own]
        files[f"{target}.parquet"] = rows_file(rows, weights, classes, pushes, outputs[:, own])
        summary[target] = PolicySummary(
            files=target,
            family=OWN,
            unit="probability",
            classes=classes.tolist(),
            base=explainer.base[own].tolist(),
            extra_features=rows.columns.extra,
            rows=len(rows),
            rejections=int(rows.rejected.sum()),
            importance={OWN: importance(pushes, weights)},
            direction=direction(rows.features, pushes, weights),
        )
    return {target: summary.get(target, summary["action"]) for target in TARGETS}, files


def own_shapley(work: Work) -> Output:
    """The final agent's rows, and from fewer rows what each earlier checkpoint looks at."""
    steps = checkpoints(work.inputs.get("train", {}))

    def explain(
        step: int | None, count: int, progress: Progress
    ) -> tuple[dict[str, PolicySummary], dict[str, bytes]]:
        policy = policy_of(work, step)
        decisions = collect_decisions(policy, work.options["collected"], seeds=TEST_SEEDS)
        return explain_decisions(policy, decisions, count, progress)

    parts = 2 if steps else 1
    summary, files = explain(None, work.options["rows"], part(work.report, 0, parts))
    for index, step in enumerate(steps):
        progress = part(part(work.report, 1, parts), index, len(steps))
        is_final = step == steps[-1]
        found = summary if is_final else explain(step, work.options["checkpoint_rows"], progress)[0]
        sizes = np.sum(found["action"].importance[OWN], axis=0)
        summary["action"].checkpoints[step] = sizes.round(6).tolist()
    return Output(summary, files)
