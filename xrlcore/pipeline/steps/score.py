"""A policy's blocking, on the same unseen traffic for every policy of a study."""

from xrlcore.pipeline.steps.results import Score
from xrlcore.pipeline.subjects import policy_of
from xrlcore.pipeline.task import Output, Work
from xrlcore.progress import Progress, silent
from xrlcore.sim.evaluate import evaluate
from xrlcore.sim.policy import Policy

SCORE_SEED = 1000


def score_of(policy: Policy, requests: int, progress: Progress = silent) -> Score:
    result = evaluate(policy, requests, SCORE_SEED, progress=progress)
    return Score(**result.summary(), stream_blocking=result.stream_blocking.tolist())


def score(work: Work) -> Output:
    return Output(score_of(policy_of(work), work.options["requests"], work.report))
