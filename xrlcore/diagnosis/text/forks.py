"""Whether the choice paid."""

from __future__ import annotations

from xrlcore.diagnosis.forks import Branch, Fork
from xrlcore.diagnosis.text.labels import Row
from xrlcore.intervals import Interval
from xrlcore.sim.features import action_labels
from xrlcore.sim.replay import Moment


def fork_sentence(moment: Moment, fork: Fork) -> str:
    labels = action_labels(moment.network.k)

    def compare(branch: Branch) -> str:
        low, high = sorted(map(abs, (branch.extra.low, branch.extra.high)))
        action = "rejecting" if branch.action == moment.network.k else labels[branch.action]
        return (
            f"{action} would lose {abs(branch.extra.mean):.2f} "
            f"{'more' if branch.extra.low > 0 else 'fewer'} requests on average "
            f"({low:.2f} to {high:.2f})"
        )

    clear = [branch for branch in fork.others if branch.extra.excludes_zero]
    if not clear:
        return (
            f"Cannot tell: in {fork.futures:,} futures, no other action's difference in lost "
            "requests can be told from zero."
        )
    best = min(clear, key=lambda branch: branch.extra.mean)
    if best.extra.high < 0:
        return f"No: {compare(best)}."
    if unclear := len(fork.others) - len(clear):
        return (
            f"In part: it beat {len(clear)} of {len(fork.others)} other actions; {compare(best)}. "
            f"For the other {unclear}, the difference cannot be told from zero."
        )
    return f"Yes: every other action does worse. At best, {compare(best)}."


def fork_method(fork: Fork) -> str:
    return (
        f"Each action is followed by the same {fork.futures:,} random futures of "
        f"{fork.horizon:,} requests, which the policy decides. Lost requests include this one. "
        "The intervals hold together at 95%."
    )


def fork_rows(moment: Moment, fork: Fork) -> list[Row]:
    labels = action_labels(moment.network.k)

    def row(action: str, lost: float, extra: str) -> Row:
        return {"Action": action, "Lost in a future": f"{lost:.2f}", "Difference": extra}

    others = (row(labels[b.action], b.lost, _difference(b.extra)) for b in fork.others)
    return [row(f"{labels[fork.taken]} (taken)", fork.lost, ""), *others]


def _difference(interval: Interval) -> str:
    text = f"{interval.mean:+.2f} ({interval.low:+.2f} to {interval.high:+.2f})"
    return text if interval.excludes_zero else f"{text}, cannot be told from zero"
