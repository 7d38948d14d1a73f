"""One stream as a Gymnasium environment."""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from xrlcore.envs import pictures
from xrlcore.envs.episodes import Episodes, observation_space, ready_variant
from xrlcore.errors import unknown, whole_number
from xrlcore.limits import MAX_SEED
from xrlcore.policies.variants import Variant
from xrlcore.sim.batch import Batch
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.presets import load_scenario
from xrlcore.sim.records import VERDICTS
from xrlcore.sim.scenario import Scenario

Observation = NDArray[np.float32]
_INTEGERS = int, np.integer


class RmsaEnv(gymnasium.Env[Observation, int]):
    """Routing in an elastic optical network, one lightpath request a step.

    Observation: the 3 + 5k raw features of the pending request (`columns.names`).

    Action: x below k takes route x at its first fit, and k rejects. A route that does not fit
    rejects too. `action_masks` tells which actions would not fail, in every variant.

    Reward: 1 for an accepted request. Any other earns 0 in `allowed`, and -1 in `penalized` and
    `masked`. `info["verdict"]` says what happened.

    Episode end: truncated after 1,000 requests. `reset()` starts the next episode on the same
    network; `reset(seed=...)` starts a new network, warmed up by KSP-FF.

    A `Variant` of your own brings its reward and its extra features.
    """

    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 10}  # noqa: RUF012

    def __init__(
        self,
        variant: str | Variant = "masked",
        scenario: str | Path | Scenario = "operator",
        render_mode: str | None = None,
        **changes: Any,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise unknown("render_mode", render_mode, self.metadata["render_modes"])
        self.render_mode, self.scenario = render_mode, load_scenario(scenario, **changes)
        self.variant = ready_variant(variant, self.scenario)
        self.columns = FeatureTable(self.scenario.k, self.variant.extra_columns)
        self.observation_space = observation_space(self.scenario, self.columns)
        self.action_space = gymnasium.spaces.Discrete(self.scenario.k + 1)  # type: ignore[assignment]
        self._episodes: Episodes | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None or self._episodes is None:
            drawn = int(self.np_random.integers(MAX_SEED))
            self._episodes = Episodes(self.variant, self.scenario, drawn, range(1))
        self._episodes.steps = 0
        return self._episodes.features[0].copy(), {}

    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not (isinstance(action, _INTEGERS) and 0 <= action <= self.scenario.k):
            is_array = isinstance(action, np.ndarray) and action.size == 1  # as `predict` gives it
            given = np.ravel(action)[0] if is_array else action
            action = whole_number("action", given, most=self.scenario.k)
        episodes = self._started()
        verdicts, rewards, truncated = episodes.step(action)
        verdict = verdicts.item()
        reward = episodes.by_verdict[verdict] if rewards is None else rewards.item()
        info = {"verdict": VERDICTS[verdict]}
        return episodes.features[0].copy(), reward, False, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        return self.columns.masks(self._started().features[0])

    @property
    def batch(self) -> Batch:
        """The pending request, its routes and the spectrum, as a feature function sees them."""
        return self._started().batch()

    @property
    def spectrum(self) -> NDArray[np.bool_]:
        """(link, slot), read-only: True where the pending request finds the slot free."""
        return np.asarray(self.batch.free[0])

    def render(self) -> Any:
        if self.render_mode == "ansi":
            return pictures.as_text(self.batch, self.scenario.network())
        return pictures.as_pixels(self.batch) if self.render_mode else None

    def _started(self) -> Episodes:
        if self._episodes is None:
            raise gymnasium.error.ResetNeeded("Call reset() first.")
        return self._episodes
