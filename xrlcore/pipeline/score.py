"""A policy's blocking, on the same unseen traffic for every policy of a study."""

from xrlcore.pipeline.agents import policy_of
from xrlcore.pipeline.task import Files, Work, to_json
from xrlcore.sim.evaluate import evaluate

SCORE_SEED = 1000


def score(work: Work) -> Files:
    result = evaluate(policy_of(work), work.options["requests"], SCORE_SEED, progress=work.report)
    figures = result.summary() | {"stream_blocking": result.stream_blocking.tolist()}
    return {"score.json": to_json(figures)}
