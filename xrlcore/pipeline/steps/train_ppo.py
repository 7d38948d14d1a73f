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
from xrlcore.pipeline.methods import Recipe
from xrlcore.pipeline.subjects import checkpoint_file
from xrlcore.pipeline.task import Output, Work
from xrlcore.policies.neural import AgentSettings, NeuralPolicy
from xrlcore.policies.variants import Variant
from xrlcore.sim.records import ACCEPTED, Array
from xrlcore.sim.scenario import EPISODE_REQUESTS

CHECKPOINT_RATIO = 4  # each checkpoint has this many times the updates of the one before
CURVE_POINTS = 100


class _ScaledRewards(VecEnvWrapper):
    """Shifts and scales the variant's rewards, which leaves its best policy as it is."""

    def __init__(self, venv: RmsaVecEnv, scale: float) -> None:
        super().__init__(venv)
        self._scale = scale

    def reset(self) -> Any:
        return self.venv.reset()

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        observations, rewards, dones, infos = self.venv.step_wait()
        return observations, (rewards - 1) * self._scale, dones, infos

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
            rewards = rewards_by_verdict(self.work.options["variant"])
            point = {
                "step": int(self.model.num_timesteps),
                "blocking": round(float(1 - shares[ACCEPTED]), 6),
                "episode_reward": round(float(EPISODE_REQUESTS * shares @ rewards), 2),
            }
            self.curve.append(point)
        self.work.report(self.done / self.updates, point)

    def save(self) -> None:
        network, variant = self.model.policy, self.work.options["variant"]
        modules = [*network.mlp_extractor.policy_net, network.action_net]
        layers = [
            (module.weight.detach().numpy().T, module.bias.detach().numpy())
            for module in modules
            if isinstance(module, torch.nn.Linear)
        ]
        recipe: Recipe = self.work.options["recipe"]
        settings = AgentSettings(
            activation="relu" if recipe.activation == "relu" else "rational-tanh",
            coding=recipe.coding,
            masked=variant.masked,
            sampled=recipe.actions == "sampled",
        )
        agent = NeuralPolicy(variant.name, self.work.scenario, layers, settings)
        self.files[checkpoint_file(self.model.num_timesteps)] = agent.to_bytes()


def train(work: Work) -> Output:
    variant: Variant = work.options["variant"]
    recipe: Recipe = work.options["recipe"]
    seed, steps = work.options["seed"], work.options["steps"]
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)
    rollout = recipe.rollout
    if recipe.follows_budget:  # so that a small one still makes a useful number of updates
        rollout = int(np.clip(steps // (24 * recipe.streams) // 8 * 8, 8, rollout))
    updates = math.ceil(steps / (recipe.streams * rollout))
    decay = recipe.weight_decay * min(recipe.decay_steps / steps, 1)
    env = RmsaVecEnv(
        variant, work.scenario, recipe.streams, seed, recipe.coding, recipe.terminate_after
    )
    floor = 0.5 / updates if recipe.follows_budget else 1
    model = (MaskablePPO if variant.masked else PPO)(
        "MlpPolicy",
        _ScaledRewards(env, recipe.reward_scale) if recipe.reward_scale else env,
        n_steps=rollout,
        batch_size=recipe.batch,
        learning_rate=lambda left: recipe.learning_rate * max(left, floor),
        policy_kwargs={
            "net_arch": list(recipe.layers),
            "activation_fn": torch.nn.ReLU if recipe.activation == "relu" else torch.nn.Tanh,
            "optimizer_class": torch.optim.AdamW,
            "optimizer_kwargs": {"eps": 1e-5, "fused": True, "weight_decay": decay},
        },
        seed=seed,
        device="cpu",
        **recipe.hyperparameters,
    )
    recorder = _Recorder(work, env, updates)
    model.learn(updates * recipe.streams * rollout, callback=recorder, log_interval=None)
    recorder.save()
    return Output(recorder.curve, recorder.files)
