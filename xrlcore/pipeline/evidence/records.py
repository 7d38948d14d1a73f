"""A study's figures as plain records, for `xrl results`, pages and reports."""

from __future__ import annotations

from typing import Any

from xrlcore.pipeline.study import Study
from xrlcore.pipeline.task import Subject

Record = dict[str, Any]


def read_step(study: Study, step: str, file: str) -> dict[Subject, Any]:
    results = {subject: study.result(subject, step) for subject in study.subjects(step)}
    return {subject: result.json(file) for subject, result in results.items() if result}


def blocking_records(study: Study) -> list[Record]:
    """One for each agent, seed and heuristic. All met the same requests."""
    return [
        {"policy": subject.name, "seed": subject.seed, **score}
        for subject, score in read_step(study, "score", "score.json").items()
    ]


def curve_records(study: Study) -> list[Record]:
    """Points of the learning curves, measured while the agents still explored."""
    return [
        {"variant": subject.name, "seed": subject.seed, **point}
        for subject, curve in read_step(study, "train", "curve.json").items()
        for point in curve
    ]


def surrogate_records(study: Study) -> list[Record]:
    """One for each final agent, target and family: its test figures, and those of its folds."""
    return [
        {
            "variant": subject.name,
            "seed": subject.seed,
            "target": target,
            "family": family,
            "chosen": family == fitted["chosen"],
            **figures["test"],
            "parameters": figures["parameters"],
            "fold_range": {
                measure: [pick(fold[measure] for fold in figures["folds"]) for pick in (min, max)]
                for measure in ("accuracy", "macro_f1")
            },
            "folds": figures["folds"],
        }
        for subject, scores in read_step(study, "fit", "scores.json").items()
        for target, fitted in scores.items()
        for family, figures in fitted["families"].items()
    ]


def shap_summaries(study: Study) -> dict[Subject, Record]:
    """Each explained policy's `summary.json`, which `pipeline.explain` describes."""
    return read_step(study, "explain", "summary.json")


def study_results(study: Study) -> Record:
    return {
        "scenario": study.scenario.name,
        "settings": study.settings.model_dump(mode="json"),
        "blocking": blocking_records(study),
        "surrogates": surrogate_records(study),
    }
