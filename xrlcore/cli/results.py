"""`xrl results`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from xrlcore.cli.options import JsonOption, ScenarioArgument, SetOption, StudyOption
from xrlcore.cli.output import print_json, print_table, say
from xrlcore.errors import InputError
from xrlcore.text import percent

if TYPE_CHECKING:
    from xrlcore.pipeline.study import Study


def results(
    scenario: ScenarioArgument,
    study: StudyOption = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a study's blocking and the fidelity of its surrogates."""
    from xrlcore.pipeline.runs import Run

    run = Run(scenario, overrides=tuple(overrides or ()), study=study)
    run.check_study()
    found = run.open_study()
    if found is None:
        raise InputError(f"No study ships for {scenario!r}. Make one with `xrl run`; pass --study.")
    print_results(found, as_json)


def print_results(study: Study, as_json: bool) -> None:
    from xrlcore.pipeline.evidence.measurements import Measurements
    from xrlcore.pipeline.evidence.records import study_results
    from xrlcore.report.losses import losses_sentence

    figures = study_results(study)
    if as_json:
        from xrlcore.pipeline.evidence.summary import evidence

        print_json(figures | {"evidence": evidence(study)})
        return
    if losses := losses_sentence(Measurements(study)):
        say(f"{losses}\n")
    if figures["blocking"]:
        say(f"Blocking on {study.settings.requests:,} unseen requests, the same for every policy")
        header = "policy", "seed", "blocking", "95% interval"
        print_table(header, map(_blocking_row, figures["blocking"]))
    if figures["surrogates"]:
        say("The chosen surrogates on the test split (P precision, R recall; --json has all)")
        columns = "policy", "seed", "target", "family", "accuracy (folds)", "macro F1 (folds)"
        rest = "route 1 P/R", "reject P/R", "too rare for F1"
        print_table(
            (*columns, *rest),
            (_surrogate_row(one) for one in figures["surrogates"] if one["chosen"]),
        )
    if not figures["blocking"] and not figures["surrogates"]:
        say("This study has no results yet. `xrl run` makes them.")


def _blocking_row(record: dict[str, Any]) -> list[object]:
    interval = " to ".join(map(percent, record["ci95"]))
    seed = "" if record["seed"] is None else record["seed"]
    return [record["policy"], seed, percent(record["blocking"]), interval]


def _surrogate_row(record: dict[str, Any]) -> list[object]:
    from xrlcore.sim.features import action_labels

    def with_folds(measure: str) -> str:
        return "{:.3f} ({:.3f}-{:.3f})".format(record[measure], *record["fold_range"][measure])

    def of_class(action: int) -> str:
        ratios = record["precision"][action], record["recall"][action]
        shown = "/".join("-" if ratio is None else f"{ratio:.2f}" for ratio in ratios)
        return shown if record["rows"][action] else "absent"

    names = action_labels(len(record["rows"]) - 1)
    return [
        record["variant"],
        "" if record["seed"] is None else record["seed"],
        record["target"],
        record["family"],
        with_folds("accuracy"),
        with_folds("macro_f1"),
        of_class(0),
        of_class(-1),
        ", ".join(names[action] for action in record["rare"]),
    ]
