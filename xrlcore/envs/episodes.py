"""The simulator cut into episodes. Both the Gymnasium and the batched environment wrap this."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from xrlcore.errors import unknown
from xrlcore.policies import own_functions
from xrlcore.policies.heuristics import Heuristic
from xrlcore.policies.registry import VARIANTS
from xrlcore.policies.variants import Variant
from xrlcore.sim.batch import Batch
from xrlcore.sim.evaluate import warmed_up
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.records import INIT_INDEX, REQ_SLOTS, REQUEST_FEATURES, VERDICTS, Array
from xrlcore.sim.scenario import EPISODE_REQUESTS, Scenario
from xrlcore.sim.simulator import Simulator, Stepper
from xrlcore.sim.traffic import PoissonTraffic

_CHUNK = 256  # requests drawn at a time


def ready_variant(variant: str | Variant, scenario: Scenario) -> Variant:
    if isinstance(variant, Variant):
        return own_functions.tried(variant, scenario)
    if variant not in VARIANTS:
        raise unknown("variant", variant, VARIANTS)
    return own_functions.tried(VARIANTS[variant], scenario)


def observation_space(scenario: Scenario, columns: FeatureTable) -> spaces.Space[Array]:
    bit_rate = max(rate for rate, _ in scenario.bit_rates)
    last_node = len(scenario.topology.nodes) - 1
    network = scenario.network()
    widest = network.widths(np.arange(network.candidate_count), [bit_rate]).max()
    low = np.zeros(len(columns), dtype=np.float32)
    high = np.full_like(low, scenario.slots)
    high[:REQUEST_FEATURES] = bit_rate, last_node, last_node
    columns.of_routes(low, INIT_INDEX)[:] = -1
    columns.of_routes(high, REQ_SLOTS)[:] = max(widest, 1)
    low[columns.paper_count :], high[columns.paper_count :] = -np.inf, np.inf
    return spaces.Box(low, high)


class Episodes:
    """Training streams, whose networks carry on. `streams` numbers them within the seed."""

    features: NDArray[np.float32]
    """Of each stream's pending request. The next step overwrites them."""

    def __init__(
        self,
        variant: Variant,
        scenario: Scenario,
        seed: int,
        streams: range,
        length: int = EPISODE_REQUESTS,
        starts_empty: bool = False,
    ) -> None:
        self._variant, self._length = variant, length
        paid: dict[Any, float] = variant.reward if isinstance(variant.reward, dict) else {}
        self.by_verdict = [paid.get(verdict, 0.0) for verdict in VERDICTS]
        self._traffic = PoissonTraffic(scenario, seed, streams, purpose="train")
        if starts_empty:
            self._simulator = Simulator(scenario.network(), len(streams))
        else:
            self._simulator = warmed_up(Heuristic("ksp-ff", scenario), self._traffic)
        self.steps = 0  # in this episode
        self._next_chunk()
        self._observe()

    def batch(self) -> Batch:
        """The pending requests, and the spectrum."""
        pending = self._requests[:, -self._stepper.left]
        return Batch(self._simulator, pending, self._stepper.features)

    def step(self, actions: Array | int) -> tuple[Array, Array | None, bool]:
        """The verdicts, the rewards unless they go `by_verdict`, and whether the episode ends."""
        reward = self._variant.reward
        if isinstance(reward, dict):
            verdicts, rewards = self._stepper.step(actions)["verdict"], None
        else:
            batch, decisions = self.batch(), self._stepper.step(actions)
            batch.decide(decisions)
            verdicts, rewards = decisions["verdict"], own_functions.rewards(reward, batch)
        if not self._stepper.left:
            self._next_chunk()
        self._observe()
        self.steps = (self.steps + 1) % self._length
        return verdicts, rewards, self.steps == 0

    def state(self) -> dict[str, Array]:
        """All that `restore` needs to carry on from here."""
        free, lightpaths, active, _ = self._simulator.state
        decided = _CHUNK - self._stepper.left
        return {
            "free": free,
            "lightpaths": np.ascontiguousarray(lightpaths[:, : active.max()]).view(np.uint8),
            "active": active,
            "clock": self._requests["arrival"][:, decided - 1].copy() if decided else self._clock,
            "counts": np.array([self._simulator.number, self.steps]),
        }

    def restore(self, saved: Mapping[str, Array]) -> None:
        simulator, traffic = self._simulator, self._traffic
        lightpaths = saved["lightpaths"].view(simulator.state.lightpaths.dtype).copy()
        simulator.state = simulator.state._replace(
            free=saved["free"].copy(), lightpaths=lightpaths, active=saved["active"].copy()
        )
        simulator.number, self.steps = saved["counts"].tolist()
        traffic.taken, traffic.clock = simulator.number, saved["clock"].copy()
        self._next_chunk()
        self._observe()

    def _next_chunk(self) -> None:
        self._clock = self._traffic.clock.copy()
        self._requests = self._traffic.take(_CHUNK)
        self._stepper = Stepper(self._simulator, self._requests)

    def _observe(self) -> None:
        self.features = self._stepper.features
        if own := self._variant.features:
            extra = own_functions.extra_features(own, self.batch())
            self.features = np.hstack([self.features, extra])
