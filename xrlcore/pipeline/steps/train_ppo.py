"""Step 1: train a PPO agent with Stable-Baselines3. Runs in a process of its own."""

import math
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecEnvWrapper

from xrlcore.envs.episodes import rewards_by_verdict
from xrlcore.envs.vec_env import RmsaVecEnv
from xrlcore.pipeline.agents import checkpoint_file
from xrlcore.pipeline.task import Files, Work, to_json
from xrlcore.policies.neural import AgentSettings, NeuralPolicy
from xrlcore.policies.registry import VARIANTS
from xrlcore.sim.records import ACCEPTED, Array
from xrlcore.sim.scenario import EPISODE_REQUESTS

STREAMS = 256
ROLLOUT = 128  # steps of each stream between updates
BATCH = 2048
LEARNING_RATE = 2e-3  # at the start; it falls to 0
PPO_SETTINGS = {"n_epochs": 2, "gamma": 0.99, "gae_lambda": 0.9, "ent_coef": 0.003}
LAYERS = [64, 64]
# Decay keeps noise out of rare choices: the agents block less, and are easier to imitate.
# Past DECAY_STEPS it weakens in proportion, or a longer training would learn nothing more.
WEIGHT_DECAY, DECAY_STEPS = 0.5, 4_000_000
REWARD_SCALE = 0.1  # with the shift, keeps the value's targets near 0
CHECKPOINT_RATIO = 4  # each checkpoint has this many times the updates of the one before
CURVE_POINTS = 100


class _ScaledRewards(VecEnvWrapper):
    """Shifts and scales the variant's rewards, which leaves its best policy as it is."""

    def reset(self) -> Any:
        return self.venv.reset()

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        observations, rewards, dones, infos = self.venv.step_wait()
        return observations, (rewards - 1) * REWARD_SCALE, dones, infos

    def has_attr(self, attr_name: str) -> bool:
        return bool(self.venv.has_attr(attr_name))


class _Recorder(BaseCallback):
    """Keeps the learning curve, and the agent as it was after 0, 1, 4, 16, ... updates."""

    def __init__(self, work: Work, env: RmsaVecEnv, updates: int) -> None:
        super().__init__()
        self.work, self.env, self.updates = work, env, updates
        self.done = 0
        self.files: dict[str, bytes] = {}
        self.curve: list[dict[str, float]] = []

    def _on_step(self) -> bool:
        return True

    def _on_rollout_start(self) -> None:
        is_due = self.done in (CHECKPOINT_RATIO**power for power in range(20))
        if self.done == 0 or (is_due and 2 * self.done <= self.updates):
            self.save()

    def _on_rollout_end(self) -> None:
        self.done += 1
        point = None
        if (self.updates - self.done) % math.ceil(self.updates / CURVE_POINTS) == 0:
            shares = self.env.verdict_counts / self.env.verdict_counts.sum()
            self.env.verdict_counts[:] = 0
            rewards = rewards_by_verdict(self.work.task.subject.name)
            point = {
                "step": int(self.model.num_timesteps),
                "blocking": round(float(1 - shares[ACCEPTED]), 6),
                "episode_reward": round(float(EPISODE_REQUESTS * shares @ rewards), 2),
            }
            self.curve.append(point)
        self.work.report(self.done / self.updates, point)

    def save(self) -> None:
        network, variant = self.model.policy, self.work.task.subject.name
        modules = [*network.mlp_extractor.policy_net, network.action_net]
        layers = [
            (module.weight.detach().numpy().T, module.bias.detach().numpy())
            for module in modules
            if isinstance(module, torch.nn.Linear)
        ]
        settings = AgentSettings(
            activation="relu", coding="scaled", masked=VARIANTS[variant].masked
        )
        agent = NeuralPolicy(variant, self.work.scenario, layers, settings)
        self.files[checkpoint_file(self.model.num_timesteps)] = agent.to_bytes()


def train(work: Work) -> Files:
    variant, seed, steps = work.task.subject.name, work.options["seed"], work.options["steps"]
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)
    # A small budget gets shorter rollouts, so that it still makes a useful number of updates.
    rollout = int(np.clip(steps // (24 * STREAMS) // 8 * 8, 8, ROLLOUT))
    updates = math.ceil(steps / (STREAMS * rollout))
    decay = WEIGHT_DECAY * min(DECAY_STEPS / steps, 1)
    env = RmsaVecEnv(variant, work.scenario, STREAMS, seed, coding="scaled")
    model = (MaskablePPO if VARIANTS[variant].masked else PPO)(
        "MlpPolicy",
        _ScaledRewards(env),
        n_steps=rollout,
        batch_size=BATCH,
        learning_rate=lambda left: LEARNING_RATE * max(left, 0.5 / updates),
        policy_kwargs={
            "net_arch": LAYERS,
            "activation_fn": torch.nn.ReLU,
            "optimizer_class": torch.optim.AdamW,
            "optimizer_kwargs": {"eps": 1e-5, "fused": True, "weight_decay": decay},
        },
        seed=seed,
        device="cpu",
        **PPO_SETTINGS,
    )
    recorder = _Recorder(work, env, updates)
    model.learn(updates * STREAMS * rollout, callback=recorder, log_interval=None)
    recorder.save()
    return recorder.files | {"curve.json": to_json(recorder.curve)}
