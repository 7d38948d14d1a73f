"""A study's figures as plain records, for `xrl results` and notebooks."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from xrlcore.pipeline.steps.table import FIT, SCORE, TRAIN
from xrlcore.pipeline.study import Study

Record = dict[str, Any]


def blocking_records(study: Study) -> list[Record]:
    """One for each agent, seed and heuristic. All met the same requests."""
    return [
        {"policy": subject.name, "seed": subject.seed, **score.model_dump()}
        for subject, score in study.read(SCORE).items()
    ]


def curve_records(study: Study) -> list[Record]:
    """Points of the learning curves, measured while the agents still explored."""
    return [
        {"variant": subject.name, "seed": subject.seed, **point.model_dump()}
        for subject, curve in study.read(TRAIN).items()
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
            "chosen": family == fit.chosen,
            **fitted.test.model_dump(),
            "parameters": fitted.parameters,
            "fold_range": {
                measure: [pick(getattr(f, measure) for f in fitted.folds) for pick in (min, max)]
                for measure in ("accuracy", "macro_f1")
            },
            "folds": [fold.model_dump(exclude={"confusion"}) for fold in fitted.folds],
        }
        for subject, fits in study.read(FIT).items()
        for target, fit in fits.items()
        for family, fitted in fit.families.items()
    ]


def study_results(study: Study | str | Path) -> Record:
    if not isinstance(study, Study):
        study = Study(study)
    return {
        "scenario": study.scenario.name,
        "settings": study.settings.model_dump(mode="json"),
        "blocking": blocking_records(study),
        "surrogates": surrogate_records(study),
    }
