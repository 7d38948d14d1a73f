"""The simulator cut into episodes. Both the Gymnasium and the batched environment wrap this."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from xrlcore.errors import unknown
from xrlcore.policies.heuristics import Heuristic
from xrlcore.policies.registry import VARIANTS
from xrlcore.policies.variants import Variant
from xrlcore.sim.evaluate import warm_up
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.records import INIT_INDEX, REQ_SLOTS, REQUEST_FEATURES, VERDICTS, Array
from xrlcore.sim.scenario import EPISODE_REQUESTS, Scenario
from xrlcore.sim.simulator import Simulator, Stepper
from xrlcore.sim.traffic import PoissonTraffic


def rewards_by_verdict(variant: str | Variant) -> NDArray[np.float32]:
    if isinstance(variant, str):
        if variant not in VARIANTS:
            raise unknown("variant", variant, VARIANTS)
        variant = VARIANTS[variant]
    rewards: dict[Any, float] = variant.reward
    return np.array([rewards[verdict] for verdict in VERDICTS], dtype=np.float32)


def observation_space(scenario: Scenario) -> spaces.Space[Array]:
    bit_rate = max(rate for rate, _ in scenario.bit_rates)
    last_node = len(scenario.topology.nodes) - 1
    network = scenario.network()
    widest = network.widths(np.arange(network.candidate_count), [bit_rate]).max()
    columns = FeatureTable(scenario.k)
    low = np.zeros(len(columns), dtype=np.float32)
    high = np.full_like(low, scenario.slots)
    high[:REQUEST_FEATURES] = bit_rate, last_node, last_node
    columns.of_routes(low, INIT_INDEX)[:] = -1
    columns.of_routes(high, REQ_SLOTS)[:] = max(widest, 1)
    return spaces.Box(low, high)


class Episodes:
    """Warmed-up training streams that never empty. Each `draw` of one seed is other traffic."""

    def __init__(
        self,
        scenario: Scenario,
        seed: int,
        streams: int,
        draw: int = 0,
        length: int = EPISODE_REQUESTS,
    ) -> None:
        self._length = length
        numbers = range(draw * streams, (draw + 1) * streams)
        self._traffic = PoissonTraffic(scenario, seed, numbers, purpose="train")
        self._simulator = Simulator(scenario.network(), streams)
        warm_up(self._simulator, Heuristic("ksp-ff", scenario), self._traffic)
        self._stepper = self._next_chunk()
        self.steps = 0  # in this episode

    @property
    def features(self) -> NDArray[np.float32]:
        """Of each stream's pending request. The next step overwrites them."""
        return self._stepper.features

    def step(self, actions: Array | int) -> tuple[Array, bool]:
        """Each stream's verdict, and whether the episode is over."""
        verdicts = self._stepper.step(actions)["verdict"]
        if not self._stepper.left:
            self._stepper = self._next_chunk()
        self.steps = (self.steps + 1) % self._length
        return verdicts, self.steps == 0

    def _next_chunk(self) -> Stepper:
        return Stepper(self._simulator, self._traffic.take(256))
