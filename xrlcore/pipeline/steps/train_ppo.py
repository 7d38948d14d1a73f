"""Step 1: train an agent with Stable-Baselines3. Runs in a process of its own."""

import json
import math
import time

import numpy as np
import torch
from safetensors.numpy import load, save
from stable_baselines3.common.callbacks import BaseCallback

from xrlcore.pipeline.subjects import checkpoint_file
from xrlcore.pipeline.task import Output, Work, to_json
from xrlcore.pipeline.training import resume
from xrlcore.pipeline.training.model import Learner
from xrlcore.sim.records import ACCEPTED
from xrlcore.sim.scenario import EPISODE_REQUESTS

CHECKPOINT_RATIO = 4  # each checkpoint has this many times the updates of the one before
CURVE_POINTS = 100
KEEP_SECONDS = 5  # at most this much work is lost when a run is interrupted


class _Recorder(BaseCallback):
    """Keeps the learning curve, and the agent as it was after 0, 1, 4, 16, ... updates."""

    def __init__(self, work: Work, learner: Learner) -> None:
        super().__init__()
        self.work, self.learner = work, learner
        self.files: dict[str, bytes] = {}
        self.curve: list[dict[str, float]] = []
        self._kept_at = time.monotonic()

    @property
    def done(self) -> int:
        """Updates."""
        return self.model.num_timesteps // self.learner.steps_an_update

    def _on_step(self) -> bool:
        return True

    def _on_rollout_start(self) -> None:
        is_due = self.done in (CHECKPOINT_RATIO**power for power in range(20))
        if self.done == 0 or (is_due and 2 * self.done <= self.learner.updates):
            self.save()
        if self.done and time.monotonic() - self._kept_at >= KEEP_SECONDS:
            self._keep()

    def _on_rollout_end(self) -> None:
        env, updates, point = self.learner.env, self.learner.updates, None
        if (updates - self.done) % math.ceil(updates / CURVE_POINTS) == 0:
            requests = env.verdict_counts.sum()
            point = {
                "step": int(self.model.num_timesteps),
                "blocking": round(float(1 - env.verdict_counts[ACCEPTED] / requests), 6),
                "episode_reward": round(float(EPISODE_REQUESTS * env.earned / requests), 2),
            }
            env.verdict_counts[:], env.earned = 0, 0.0
            self.curve.append(point)
        self.work.report(self.done / updates, point)

    def save(self) -> None:
        self.files[checkpoint_file(self.model.num_timesteps)] = self.learner.agent().to_bytes()

    def _keep(self) -> None:
        files = self.files | {"curve": to_json(self.curve)}
        arrays = {f"files/{name}": np.frombuffer(data, np.uint8) for name, data in files.items()}
        self.work.keep(save(resume.state_of(self.learner) | arrays))
        self._kept_at = time.monotonic()

    def carry_on(self, kept: bytes) -> None:
        state = load(kept)
        resume.restore(self.learner, state)
        self.files = {name: data.tobytes() for name, data in resume.under("files/", state).items()}
        self.curve = json.loads(self.files.pop("curve"))
        for point in self.curve:
            self.work.report(self.learner.model.num_timesteps / self.learner.steps, point)


def train(work: Work) -> Output:
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)
    options = work.options
    learner = Learner(
        options["variant"], options["recipe"], work.scenario, options["steps"], options["seed"]
    )
    recorder = _Recorder(work, learner)
    if work.kept:
        recorder.carry_on(work.kept)
    left = learner.steps - learner.model.num_timesteps
    learner.model.learn(left, recorder, log_interval=None, reset_num_timesteps=False)
    recorder.save()
    return Output(recorder.curve, recorder.files)
