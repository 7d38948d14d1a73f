"""Many streams as one Stable-Baselines3 `VecEnv`. Needs the `train` extra."""

import secrets
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv

from xrlcore.envs.episodes import Episodes, observation_space, ready_variant
from xrlcore.errors import InputError, quote, whole_number
from xrlcore.limits import MAX_SEED
from xrlcore.policies.coding import CodingName, Normalization, encode_rows, make_coding
from xrlcore.policies.own_functions import trial_answers
from xrlcore.policies.variants import Variant
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.presets import load_scenario
from xrlcore.sim.records import VERDICTS, Array
from xrlcore.sim.scenario import EPISODE_REQUESTS, Scenario


class RmsaVecEnv(VecEnv):
    """`RmsaEnv` for `streams` independent networks, stepped by one kernel call.

    With a `coding` other than "raw", observations are the inputs of an agent that has it.
    Every `reset` draws new traffic, in an order that `seed` fixes. With `terminate_after`, episodes
    end for good after that many requests, although the network carries on. KSP-FF warms each
    network up, unless it `starts_empty`.
    """

    render_mode = None

    def __init__(
        self,
        variant: str | Variant = "masked",
        scenario: str | Path | Scenario = "operator",
        streams: int = 128,
        seed: int | None = None,
        coding: CodingName = "raw",
        terminate_after: int | None = None,
        starts_empty: bool = False,
    ) -> None:
        self._starts_empty = starts_empty
        self._is_truncated = terminate_after is None
        self._length = whole_number("terminate_after", terminate_after or EPISODE_REQUESTS, 1)
        self.scenario = scenario = load_scenario(scenario)
        self.num_envs = streams = whole_number("streams", streams, least=1)
        self.seed(seed)
        self.variant = ready_variant(variant, scenario)
        self.columns = FeatureTable(scenario.k, self.variant.extra_columns)
        self.normalization = None if coding == "raw" else self._of_extra_features(coding)
        extra = self.columns.extra
        self._coding = make_coding(coding, scenario, extra, normalization=self.normalization)
        # Over all steps so far.
        self.verdict_counts, self.earned = np.zeros(len(VERDICTS), dtype=np.int64), 0.0
        coded = spaces.Box(-np.inf, np.inf, (self._coding.inputs,))
        space = observation_space(scenario, self.columns) if coding == "raw" else coded
        super().__init__(streams, space, spaces.Discrete(scenario.k + 1))

    def _of_extra_features(self, coding: CodingName) -> Normalization | None:
        """A user's features come in any unit, so they are standardised. The rest are coded."""
        if not self.variant.features:
            return None
        values = trial_answers(self.variant.features, self.scenario)
        code = make_coding(coding, self.scenario, self.columns.extra)
        # A feature of each route is measured over all routes, so that they stay comparable.
        kinds = np.array([row.label.rpartition(": ")[2] for row in self.columns.rows])
        kinds = kinds[self.columns.paper_count :]
        mean, deviation = np.zeros(code.inputs), np.ones(code.inputs)
        for place, column in code.extra:
            seen = values[..., kinds == kinds[column - self.columns.paper_count]]
            mean[place] = seen.mean()
            deviation[place] = seen.std() if np.ptp(seen) else 1
        return Normalization(mean.tolist(), deviation.tolist(), 100)

    def seed(self, seed: int | None = None) -> list[int]:
        seed = secrets.randbelow(MAX_SEED) if seed is None else seed
        self._seed, self._resets = whole_number("seed", seed, most=MAX_SEED), 0
        return [self._seed] * self.num_envs

    def reset(self) -> Array:
        streams = range(self._resets * self.num_envs, (self._resets + 1) * self.num_envs)
        self.episodes = Episodes(
            self.variant, self.scenario, self._seed, streams, self._length, self._starts_empty
        )
        self._resets += 1
        return self.observations()

    def observations(self) -> Array:
        return encode_rows(self._coding, self.episodes.features)

    def step_async(self, actions: Array) -> None:
        actions, k = np.asarray(actions), self.scenario.k
        is_valid = actions.shape == (self.num_envs,) and actions.dtype.kind in "iuf"
        if not is_valid or (actions != actions.round().clip(0, k)).any():
            raise InputError(
                f"Bad actions {quote(actions.tolist())}: each of the {self.num_envs} streams "
                f"needs a whole number, 0 to {k}."
            )
        self._actions = actions

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        verdicts, rewards, over = self.episodes.step(self._actions)
        if rewards is None:
            rewards = np.array(self.episodes.by_verdict, dtype=np.float32)[verdicts]
        self.verdict_counts += np.bincount(verdicts, minlength=len(VERDICTS))
        self.earned += float(rewards.sum(dtype=float))
        observations = self.observations()
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        if over:  # the network carries on, so the last observation is also the next first one
            for info, last in zip(infos, observations.copy(), strict=True):
                info.update(
                    {"terminal_observation": last, "TimeLimit.truncated": self._is_truncated}
                )
        return observations, rewards, np.full(self.num_envs, over), infos

    def action_masks(self) -> Array:
        return self.columns.masks(self.episodes.features)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        rows = getattr(self, method_name)(*args, **kwargs)
        return rows if indices is None else rows[list(self._get_indices(indices))]

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """There is nothing to free."""
