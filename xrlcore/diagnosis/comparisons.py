"""The findings that take simulation or shap, as sentences and table rows of plain text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from xrlcore.attribution.shapley import Shapley
from xrlcore.diagnosis.forks import Branch, Fork
from xrlcore.diagnosis.opinions import Opinion
from xrlcore.diagnosis.reasons import Reasons
from xrlcore.diagnosis.verdict import via_label
from xrlcore.diagnosis.wording import Row, words
from xrlcore.intervals import Interval
from xrlcore.sim.features import action_labels, route_label
from xrlcore.sim.replay import Moment
from xrlcore.text import percent

NO_CHOICE = "There was no choice to make: no route had room, so every action loses the request."
NO_ROOM_REASONS = (
    "No route had room, so these values describe the network's limits more than the policy's "
    "taste. Its preferences show on requests that it accepted."
)


def opinion_rows(
    moment: Moment, now: Sequence[Opinion], replayed: Mapping[str, Opinion] | None = None
) -> list[Row]:
    """A policy missing from `replayed` is still running."""
    rows: list[Row] = []
    for opinion in now:
        rows.append({"Policy": opinion.policy, "In this exact state": _opinion(moment, opinion)})
        if replayed is not None:
            own = replayed.get(opinion.policy)
            rows[-1]["On its own run of this traffic"] = _opinion(moment, own) if own else "…"
            blocking = own.blocking if own else None
            rows[-1]["Its blocking so far"] = "" if blocking is None else percent(blocking)
    return rows


def _opinion(moment: Moment, opinion: Opinion) -> str:
    if opinion.verdict is None:
        return f"cannot run here: {opinion.problem}"
    if opinion.route is None:
        return f"✕ rejected ({words(opinion.verdict)})"
    if opinion.route in moment.routes:
        return (
            f"✓ carried on {route_label(moment.routes.index(opinion.route))}, slot {opinion.slot}"
        )
    return f"✓ carried on another route ({via_label(moment.network, opinion.route)})"


def opinions_sentence(
    moment: Moment, now: Sequence[Opinion], replayed: Mapping[str, Opinion] | None = None
) -> str:
    able = [opinion for opinion in now if opinion.verdict]
    carried = sum(opinion.carried for opinion in able)
    text = f"In this exact state, {carried or 'none'} of {len(able)} other policies would carry it"
    if moment.accepted and carried:
        same = sum(opinion.route == moment.routes[moment.action] for opinion in able)
        text += f", {same or 'none'} of them on the same route"
    if not replayed or len(replayed) < len(now):
        return f"{text}."
    carried = sum(opinion.carried for opinion in replayed.values())
    return f"{text}. Given the same traffic from the start, {carried or 'none'} of them carried it."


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


def reason_rows(reasons: Reasons, most: int = 8) -> list[Row]:
    """The largest pushes, in percentage points."""
    return [
        {"Input": label, "Points": f"{100 * value:+.1f}" + f" ± {100 * error:.1f}" * bool(error)}
        for label, value, error in reasons.pushes[:most]
    ]


def shapley_caption(values: Shapley) -> str:
    method = "Exact" if values.exact else "Sampled, with 95% errors (grey: may be zero)"
    return f"Red raises it and blue lowers it, against a background of real states. {method}."
