"""One stream as a Gymnasium environment."""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from xrlcore.envs.episodes import Episodes, observation_space, rewards_by_verdict
from xrlcore.errors import whole_number
from xrlcore.limits import MAX_SEED
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.presets import load_scenario
from xrlcore.sim.records import VERDICTS
from xrlcore.sim.scenario import Scenario

Observation = NDArray[np.float32]


class RmsaEnv(gymnasium.Env[Observation, int]):
    """Routing in an elastic optical network, one lightpath request a step.

    Observation: the 3 + 5k raw features of the pending request (`columns.names`).

    Action: x below k takes route x at its first fit, and k rejects. A route that does not fit
    rejects too. `action_masks` tells which actions would not fail, in every variant.

    Reward: 1 for an accepted request. Any other earns 0 in `allowed`, and -1 in `penalized` and
    `masked`. `info["verdict"]` says what happened.

    Episode end: truncated after 1,000 requests. `reset()` starts the next episode on the same
    network; `reset(seed=...)` starts a new network, warmed up by KSP-FF.
    """

    def __init__(
        self, variant: str = "masked", scenario: str | Path | Scenario = "operator", **changes: Any
    ) -> None:
        if changes.pop("render_mode", None):
            raise TypeError("RmsaEnv takes no render_mode; draw with xrlcore.plots")
        self.scenario = load_scenario(scenario, **changes)
        self.columns = FeatureTable(self.scenario.k)
        self.observation_space = observation_space(self.scenario)
        self.action_space = gymnasium.spaces.Discrete(self.scenario.k + 1)  # type: ignore[assignment]
        self._rewards = rewards_by_verdict(variant).tolist()
        self._episodes: Episodes | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None or self._episodes is None:
            self._episodes = Episodes(self.scenario, int(self.np_random.integers(MAX_SEED)), 1)
        self._episodes.steps = 0
        return self._episodes.features[0].copy(), {}

    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        # `predict` returns an array with no axes.
        given = action.item() if isinstance(action, np.ndarray) and action.size == 1 else action
        action = whole_number("action", given, most=self.scenario.k)
        episodes = self._started()
        verdicts, truncated = episodes.step(action)
        verdict = verdicts.item()
        info = {"verdict": VERDICTS[verdict]}
        return episodes.features[0].copy(), self._rewards[verdict], False, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        return self.columns.masks(self._started().features[0])

    def _started(self) -> Episodes:
        if self._episodes is None:
            raise gymnasium.error.ResetNeeded("Call reset() first.")
        return self._episodes
