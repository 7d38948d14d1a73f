"""A policy's blocking, on the same unseen traffic for every policy of a study."""

from typing import Any

from xrlcore.pipeline.agents import policy_of
from xrlcore.pipeline.task import Files, Work, to_json
from xrlcore.progress import Progress, silent
from xrlcore.sim.evaluate import evaluate
from xrlcore.sim.policy import Policy

SCORE_SEED = 1000


def score_of(policy: Policy, requests: int, progress: Progress = silent) -> dict[str, Any]:
    result = evaluate(policy, requests, SCORE_SEED, progress=progress)
    return result.summary() | {"stream_blocking": result.stream_blocking.tolist()}


def score(work: Work) -> Files:
    return {"score.json": to_json(score_of(policy_of(work), work.options["requests"], work.report))}
