"""Checkpoints that make the mistakes which trained agents no longer do."""

from __future__ import annotations

from dataclasses import replace

from xrlcore.errors import InputError
from xrlcore.pipeline.runs import Run
from xrlcore.policies.registry import PolicyName
from xrlcore.sim.records import VERDICTS
from xrlcore.sim.replay import Replay

MISTAKES = {"wrong_route": "picks a full route", "declined": "declines with room to spare"}
_TRIED, _SEEDS = 1_000, 3  # requests for each checkpoint; training seeds


def early_step(run: Run) -> int | None:
    """The training step of a checkpoint from before the final agent; None for other policies."""
    study = run.open_study()
    return study.locate(run.policy)[1] if study else None


def early_examples(run: Run) -> dict[str, str]:
    """For each of `MISTAKES`, a checkpoint that makes it on this traffic, if the study has one.

    Each agent's first two checkpoints are tried, and one with some training is preferred.
    """
    study = run.open_study()
    if study is None:
        return {}
    candidates = [
        (step, str(PolicyName(subject.name, subject.seed, step)))
        for subject in study.subjects("train")
        if subject.name in study.settings.definitions and subject.seed in range(_SEEDS)
        for step in study.checkpoints(subject)[:-1][:2]
    ]
    examples: dict[str, str] = {}
    for _, name in sorted(candidates, key=lambda pair: (pair[0] == 0, pair)):
        try:
            replay = Replay(replace(run, policy=name).open_policy(), run.traffic())
        except InputError:  # the run's settings do not suit the study's agents
            break
        verdicts = replay.log(replay.warm_up, replay.warm_up + _TRIED).decisions["verdict"]
        examples = {m: name for m in MISTAKES if VERDICTS.index(m) in verdicts} | examples
        if len(examples) == len(MISTAKES):
            break
    return examples
