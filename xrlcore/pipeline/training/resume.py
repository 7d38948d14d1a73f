"""A training between two updates, as plain arrays. From them it ends as if it had never stopped."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from xrlcore.pipeline.training.model import Learner
from xrlcore.sim.records import Array


def state_of(learner: Learner) -> dict[str, Array]:
    model, env = learner.model, learner.env
    tensors = {f"policy/{name}": value for name, value in model.policy.state_dict().items()}
    for index, moments in model.policy.optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{name}": value for name, value in moments.items()}
    # Stable-Baselines3 shuffles with NumPy's global generator.
    _, words, *position = np.random.get_state()  # noqa: NPY002
    numbers = json.dumps([model.num_timesteps, env.earned, position])
    return {
        **{name: tensor.numpy() for name, tensor in tensors.items()},
        **{f"episodes/{name}": array for name, array in env.episodes.state().items()},
        "torch_generator": torch.get_rng_state().numpy(),
        "numpy_generator": np.asarray(words),
        "verdict_counts": env.verdict_counts,
        "numbers": np.frombuffer(numbers.encode(), dtype=np.uint8),
    }


def restore(learner: Learner, state: Mapping[str, Array]) -> None:
    model, env, optimizer = learner.model, learner.env, learner.model.policy.optimizer
    weights = under("policy/", state)
    model.policy.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    moments: dict[int, dict[str, Any]] = {}
    for key, array in under("optimizer/", state).items():
        index, name = key.split("/")
        moments.setdefault(int(index), {})[name] = torch.tensor(array)
    optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})

    model.num_timesteps, env.earned, position = json.loads(state["numbers"].tobytes())
    env.verdict_counts[:] = state["verdict_counts"]
    env.reset()
    env.episodes.restore(under("episodes/", state))
    model._last_obs = env.observations()
    model._last_episode_starts = np.full(env.num_envs, env.episodes.steps == 0)
    torch.set_rng_state(torch.tensor(state["torch_generator"]))
    generator: Any = "MT19937", state["numpy_generator"], *position
    np.random.set_state(generator)  # noqa: NPY002


def under(prefix: str, state: Mapping[str, Array]) -> dict[str, Array]:
    return {key.removeprefix(prefix): state[key] for key in state if key.startswith(prefix)}
