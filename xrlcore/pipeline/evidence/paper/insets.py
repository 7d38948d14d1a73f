"""What the paper reads in its SHAP plots of the reject action (its Fig. 3)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from xrlcore.pipeline.evidence.importance import shares
from xrlcore.pipeline.evidence.paper.agents import Stage
from xrlcore.pipeline.evidence.paper.verdicts import UNANIMOUS, UNKNOWN, Claim, unanimous
from xrlcore.pipeline.steps.results import Checkpoint, RejectReasons
from xrlcore.sim.features import FeatureTable
from xrlcore.text import plural, span

SHOWN = 8  # features in each of the paper's plots
FOLLOWS = 0.5  # a forest that correlates less with the agent's rejections has fitted noise
VISIBLE = 0.2  # of the top feature's mean size; the sign of a smaller push is mostly luck
MAINLY = 2 / 3
_FREE_SLOTS = ("free_sl_path_", "free_sl_block_")


class _Inset(NamedTuple):
    name: str
    variant: str
    paper: str
    features: tuple[str, ...]  # names, or their beginnings if they end in "_"
    end: str  # "low" or "high"
    said: str


_INSETS = (
    _Inset(
        "Inset I",
        "allowed",
        "Few free slots push allowed towards rejecting.",
        _FREE_SLOTS,
        "low",
        "a route's free slots or first block size",
    ),
    _Inset(
        "Inset II",
        "allowed",
        "Many free slots on route 3 or 4 push allowed towards rejecting.",
        ("free_sl_path_2", "free_sl_path_3"),
        "high",
        "the free slots of route 3 or 4",
    ),
    _Inset(
        "Inset III",
        "penalized",
        "penalized may reject even with many free slots on route 1.",
        ("free_sl_path_0",),
        "high",
        "the free slots of route 1",
    ),
    _Inset(
        "Inset IV",
        "penalized",
        "A high first slot pushes penalized towards rejecting.",
        ("init_index_",),
        "high",
        "a route's first slot that fits",
    ),
)


def _columns(k: int, features: tuple[str, ...]) -> list[int]:
    return [
        column
        for column, name in enumerate(FeatureTable(k).names)
        if name in features or name.rstrip("0123456789") in features
    ]


def _usable(checkpoints: Sequence[Checkpoint]) -> list[tuple[int, RejectReasons]]:
    """By step. Step 0 is left out: random weights can show any pattern."""
    rejecting = ((at.step, at.reject) for at in checkpoints if at.step and at.reject)
    return [(step, reject) for step, reject in rejecting if reject.follows >= FOLLOWS]


def _shows(reject: RejectReasons, columns: list[int], end: str) -> bool:
    """One of these features is in the plot, and pushes towards reject at that end of its range."""
    plotted = np.argsort(-np.array(reject.importance))[:SHOWN]
    own, other = (reject.low, reject.high) if end == "low" else (reject.high, reject.low)
    floor = VISIBLE * max(reject.importance)
    return any((own[c] or 0) > max(other[c] or 0, floor) for c in columns if c in plotted)


def _inset(stage: Stage, inset: _Inset) -> Claim:
    claim = Claim(
        inset.name,
        inset.paper,
        f"A seed shows it if, at any trained checkpoint, {inset.said} is among the {SHOWN} "
        f"strongest features for reject, and pushes towards it in its {inset.end}est quarter, "
        f"by {VISIBLE:.0%} of the top feature's mean push or more. {UNANIMOUS}",
    )
    agents = [agent.checkpoints for agent in stage.of(inset.variant) if agent.checkpoints]
    columns = _columns(stage.columns.k, inset.features)
    if not agents or not columns:
        return claim
    usable = [found for agent in agents if (found := _usable(agent))]
    if not usable:
        return claim.judged("The reject action is absent, or too rare to explain.", UNKNOWN)
    seen = [
        [step for step, reject in agent if _shows(reject, columns, inset.end)] for agent in usable
    ]
    every = [reject for agent in usable for _, reject in agent]
    finding = f"Seen for {sum(map(bool, seen))} of {plural(len(usable), 'seed')}"
    if steps := [step for agent in seen for step in agent]:
        finding += f", at {span(steps, ',')} steps"
    finding += f"; {plural(len(every), 'checkpoint')} rejected enough to examine"
    if all(reject.drawn for reject in every):
        finding += ", and only while exploring"
    shown = [bool(steps) for steps in seen]
    return claim.judged(f"{finding}.", unanimous(shown), f"{sum(shown)} of {len(shown)}")


def _masked(stage: Stage) -> Claim:
    claim = Claim(
        "Masked rejections",
        "masked rejects mainly by first slots and free slots.",
        f"First slots, first block sizes and free slots carry {MAINLY:.0%} of a final agent's "
        f"importance for reject. {UNANIMOUS}",
    )
    finals = _usable([at for agent in stage.of("masked") for at in agent.checkpoints[-1:]])
    if not finals:
        return claim
    columns = _columns(stage.columns.k, ("init_index_", *_FREE_SLOTS))
    parts = [float(shares(reject.importance)[columns].sum()) for _, reject in finals]
    spare = span((reject.spare for _, reject in finals), ".0%")
    return claim.judged(
        f"They carry {span(parts, '.0%')}. A route had room in {spare} of its rejections.",
        unanimous([part >= MAINLY for part in parts]),
        span(parts, ".0%"),
    )


def inset_claims(stage: Stage) -> Iterator[Claim]:
    yield from (_inset(stage, inset) for inset in _INSETS)
    yield _masked(stage)
