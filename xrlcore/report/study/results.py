"""The rows of the tables that `xrl results` prints."""

from xrlcore.pipeline.evidence.records import Record
from xrlcore.sim.features import action_labels
from xrlcore.text import percent

BLOCKING_COLUMNS = "policy", "seed", "blocking", "95% interval"
SURROGATE_COLUMNS = (
    "policy",
    "seed",
    "target",
    "family",
    "accuracy (folds)",
    "macro F1 (folds)",
    "route 1 P/R",
    "reject P/R",
    "too rare for F1",
)


def blocking_row(record: Record) -> list[object]:
    interval = " to ".join(map(percent, record["ci95"]))
    seed = "" if record["seed"] is None else record["seed"]
    return [record["policy"], seed, percent(record["blocking"]), interval]


def surrogate_row(record: Record) -> list[object]:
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
