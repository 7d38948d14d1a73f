"""A Stable-Baselines3 model from a variant and a recipe, and our agent from that model."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import A2C, PPO
from stable_baselines3.common.vec_env import VecEnvWrapper

from xrlcore.envs.vec_env import RmsaVecEnv
from xrlcore.pipeline.methods import TUNED, Recipe
from xrlcore.pipeline.training.route_scorer import STARTS, RouteScorer
from xrlcore.policies.dense import Layer
from xrlcore.policies.neural import AgentSettings, NeuralPolicy
from xrlcore.policies.own_functions import trial_answers
from xrlcore.policies.variants import ONLY_PPO, OwnFunction, Variant
from xrlcore.sim.load_search import least_blocking
from xrlcore.sim.records import Array
from xrlcore.sim.scenario import Scenario

_ALGORITHMS: dict[str, Any] = {"MaskablePPO": MaskablePPO, "PPO": PPO, "A2C": A2C}
_ACTIVATIONS = {"relu": torch.nn.ReLU, "tanh": torch.nn.Tanh}
_CHOOSING_REQUESTS = 200_000  # for each heuristic that a route scorer may start from
_A2C_ROLLOUT = 5  # its own default: it takes only one gradient step for each rollout


class _ScaledRewards(VecEnvWrapper):
    """Shifts and scales the variant's rewards, which leaves its best policy as it is."""

    def __init__(self, venv: RmsaVecEnv, scale: float) -> None:
        super().__init__(venv)
        reward = venv.variant.reward
        if isinstance(reward, OwnFunction):
            answers = trial_answers(reward, venv.scenario)
            self._shift = float(np.quantile(answers, 0.75))  # what an accepted request earns
            self._scale = scale / (float(np.ptp(answers)) / 2 or 1)
        else:
            self._shift = reward["accepted"]
            self._scale = scale / (abs(self._shift) or 1)

    def reset(self) -> Any:
        return self.venv.reset()

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        observations, rewards, dones, infos = self.venv.step_wait()
        return observations, (rewards - self._shift) * self._scale, dones, infos

    def has_attr(self, attr_name: str) -> bool:
        return bool(self.venv.has_attr(attr_name))


class Learner:
    """One training: its environment, its model, and how many updates the budget buys."""

    def __init__(
        self, variant: Variant, recipe: Recipe, scenario: Scenario, steps: int, seed: int
    ) -> None:
        own: dict[str, Any] = dict(variant.hyperparameters)
        if recipe.coding == "per-route" and "policy_kwargs" in own:  # it asks for a plain network
            recipe = recipe.model_copy(update={"coding": TUNED.coding, "layers": TUNED.layers})
        self.env = RmsaVecEnv(
            variant,
            scenario,
            recipe.streams,
            seed,
            recipe.coding,
            recipe.terminate_after,
            recipe.starts_empty,
        )
        self._recipe = recipe
        network: dict[str, Any] = {
            "net_arch": list(recipe.layers),
            "activation_fn": recipe.activation,
        }
        network |= own.pop("policy_kwargs", {})
        if recipe.coding == "per-route":
            network["net_arch"] = {"pi": [], "vf": [2 * size for size in recipe.layers]}
        self._activation = str(network["activation_fn"]).lower()
        network["activation_fn"] = _ACTIVATIONS[self._activation]

        arguments = {"n_steps": _rollout(recipe, steps), "batch_size": recipe.batch}
        arguments |= recipe.hyperparameters
        if variant.learner == "A2C":
            arguments = {key: value for key, value in arguments.items() if key not in ONLY_PPO}
            arguments |= {"n_steps": _A2C_ROLLOUT, "normalize_advantage": True}
        else:
            decay = recipe.weight_decay * min(recipe.decay_steps / steps, 1)
            network["optimizer_class"] = torch.optim.AdamW
            network["optimizer_kwargs"] = {"eps": 1e-5, "fused": True, "weight_decay": decay}
        arguments |= own
        self.steps_an_update: int = recipe.streams * arguments["n_steps"]
        self.updates = math.ceil(steps / self.steps_an_update)
        self.steps = self.updates * self.steps_an_update
        floor = 0.5 / self.updates if recipe.follows_budget else 1
        self.model = _ALGORITHMS[variant.learner](
            "MlpPolicy",
            _ScaledRewards(self.env, recipe.reward_scale) if recipe.reward_scale else self.env,
            policy_kwargs=network,
            seed=seed,
            device="cpu",
            **{"learning_rate": lambda left: recipe.learning_rate * max(left, floor)} | arguments,
        )
        if recipe.coding == "per-route":
            self._score_routes()

    def _score_routes(self) -> None:
        network, scenario = self.model.policy, self.env.scenario
        inputs = network.features_dim // scenario.k
        heuristic = least_blocking(STARTS, scenario, _CHOOSING_REQUESTS)
        network.action_net = RouteScorer(inputs, self._recipe.layers[0], heuristic)
        network.optimizer = network.optimizer_class(
            network.parameters(), **network.optimizer_kwargs
        )

    def agent(self) -> NeuralPolicy:
        """The policy as it stands."""
        variant, network = self.env.variant, self.model.policy
        settings = AgentSettings(
            activation="relu" if self._activation == "relu" else "rational-tanh",
            coding=self._recipe.coding,
            masked=variant.masked,
            normalization=self.env.normalization,
            sampled=(variant.actions or self._recipe.actions) == "sampled",
            features=variant.features,
        )
        if isinstance(network.action_net, RouteScorer):
            layers = network.action_net.layers()
        else:
            layers = _linear_layers([*network.mlp_extractor.policy_net, network.action_net])
        return NeuralPolicy(variant.name, self.env.scenario, layers, settings)


def _rollout(recipe: Recipe, steps: int) -> int:
    """A small budget may get shorter rollouts, so that it makes a useful number of updates."""
    if not recipe.follows_budget:
        return recipe.rollout
    return int(np.clip(steps // (24 * recipe.streams) // 8 * 8, 8, recipe.rollout))


def _linear_layers(modules: list[torch.nn.Module]) -> list[Layer]:
    return [
        (module.weight.detach().numpy().T, module.bias.detach().numpy())
        for module in modules
        if isinstance(module, torch.nn.Linear)
    ]
