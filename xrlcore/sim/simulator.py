"""The simulator. Stepping, training, collection and replay all run this one."""

from __future__ import annotations

import copy
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xrlcore.errors import InputError
from xrlcore.network.inventory import LitLightpath
from xrlcore.sim.compiled import kernels
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.lightpaths import Lightpath
from xrlcore.sim.network import Network
from xrlcore.sim.policy import Policy
from xrlcore.sim.records import ACCEPTED, DECISION, FIRST_FIT, LIGHTPATH, NO_ROOM, Array, State
from xrlcore.sim.route import Route
from xrlcore.sim.spectrum import Spectrum


class Log(NamedTuple):
    """Requests and what became of them. The leading axes of the three arrays are the same."""

    requests: Array  # of REQUEST
    decisions: Array  # of DECISION
    features: Array  # with no columns unless they were asked for

    @property
    def rejected(self) -> NDArray[np.bool_]:
        return np.asarray(self.decisions["verdict"] != ACCEPTED)

    @property
    def had_room(self) -> NDArray[np.bool_]:
        """Rejected, although a route could have carried it."""
        return np.asarray(self.rejected & (self.decisions["verdict"] != NO_ROOM))

    def select(self, index: Any) -> Log:
        return Log(*(array[index] for array in self))

    @staticmethod
    def join(logs: Sequence[Log], axis: int = 0) -> Log:
        return Log(*(np.concatenate(arrays, axis=axis) for arrays in zip(*logs, strict=True)))


class Simulator:
    """Independent copies of one network, each with its own request stream.

    Lightpaths go on the routes of `network`. Features describe those of `observed`, which
    differs only for a policy with a route list of its own. Requests come from a `Traffic`, or
    have passed `check_requests`.
    """

    def __init__(self, network: Network, streams: int = 1, observed: Network | None = None) -> None:
        self.network, self.observed = network, observed or network
        self.number = 0  # of the next request
        self.down: frozenset[int] = frozenset()  # links that are cut
        free, lit = network.usable.copy(), np.sort(network.inventory, order="end")
        if len(lit):
            kernels.toggle(network.fabric, free, lit)
        self.state = State(
            free=np.tile(free, (streams, 1, 1, 1)),
            lightpaths=np.tile(lit, (streams, 1)),  # a sorted array is a heap
            active=np.full(streams, len(lit), dtype=np.int64),
            words=np.empty(free.shape[-1], dtype=np.uint64),
        )

    @classmethod
    def for_policy(cls, policy: Policy, streams: int = 1) -> Simulator:
        return cls(policy.network, streams, policy.observed)

    @property
    def streams(self) -> int:
        return len(self.state.active)

    def copy(self, times: int = 1) -> Simulator:
        """An independent simulator with each stream repeated `times` times."""
        free, lightpaths, active, words = self.state
        twin = copy.copy(self)
        heaps = lightpaths[:, : active.max()].repeat(times, axis=0)
        twin.state = State(free.repeat(times, axis=0), heaps, active.repeat(times), words.copy())
        return twin

    def run(self, policy: Policy, requests: Array, features: bool = False) -> Log:
        """Let the policy decide (stream, request) records in turn."""
        requests = self.admit(requests)
        streams, count = requests.shape
        decisions = np.empty(requests.shape, dtype=DECISION)
        shape = (streams, count if features else 1, len(policy.columns))
        rows = np.empty(shape, dtype=np.float32)
        if compiled := policy.compiled():
            decide, parameters = compiled
            fabrics = self.network.fabric, self.observed.fabric
            observes = features or policy.observes
            kernels.policy_loop(decide)(
                parameters, *fabrics, observes, self.state, self.number, requests, decisions, rows
            )
            self.number += count
        else:
            stepper = Stepper(self, requests)
            for at in range(count):
                seen = policy.observation(self, requests[:, at], stepper.features)
                rows[:, at if features else 0] = seen
                actions = policy.choose(seen, policy.columns.masks(seen), requests["draw"][:, at])
                decisions[:, at] = stepper.step(actions)
        return Log(requests, decisions, rows if features else np.empty((streams, count, 0), "f4"))

    def force(self, requests: Array, actions: Array | int, slots: Array | int = FIRST_FIT) -> Array:
        """Take the given action on one request of each stream, and return the decisions."""
        return Stepper(self, requests[:, None]).step(actions, slots)

    def arrive(self, requests: Array) -> None:
        """Release the lightpaths that end by the arrival of one request of each stream."""
        kernels.arrive(self.network.fabric, self.state, self._checked(requests))

    def observe(self, requests: Array, network: Network | None = None) -> NDArray[np.float32]:
        """Each stream's features for one request as the spectrum stands, over any route list."""
        network = network or self.observed
        features = np.empty((len(requests), len(FeatureTable(network.k))), dtype=np.float32)
        state = self.state._replace(words=self.state.words.copy())  # readers may share one
        kernels.observe(network.fabric, state, self._checked(requests), features)
        return features

    def on(self, network: Network, observed: Network | None = None) -> Simulator:
        """A copy for one decision over other routes: the spectrum is kept, and nothing departs."""
        twin = Simulator(network, self.streams, observed or self.observed)
        twin.state.free[:], twin.state.active[:] = self.state.free, 0
        twin.number, twin.down = self.number, self.down
        return twin

    def spectrum(self, stream: int = 0) -> Spectrum:
        """The spectrum as it stands, to ask what fits."""
        return Spectrum(self.network, self.state.free[stream].copy())

    def lightpaths(self, stream: int = 0) -> Array:
        """A copy of the LIGHTPATH records in service, in no useful order."""
        return self.state.lightpaths[stream, : self.state.active[stream]].copy()

    def inventory(self, now: float) -> tuple[LitLightpath, ...]:
        """What is lit, as a scenario's `lightpaths` whose time 0 is `now`."""
        records = self.lightpaths()
        records = records[np.lexsort((abs(records["request"]), records["request"] >= 0))]
        rows: dict[str, LitLightpath] = {}
        for record in records:
            row = Lightpath.of(self.network, record).as_row(now)
            while row.name in rows:  # the inventory was itself saved from a run
                row = row.model_copy(update={"name": f"{row.name} (later)"})
            rows[row.name] = row
        return tuple(rows.values())

    def light(
        self,
        route: Route,
        slot: int,
        width: int,
        *,
        request: int | None = None,
        bit_rate: float = 0.0,
        end: float = math.inf,
    ) -> Lightpath:
        """Put a lightpath on any path of the first stream, at a place where it fits.

        `request` is its identity, such as that of a lightpath which is moved. By default it is
        the number of the next request.
        """
        fibres = self.spectrum().fibres_for(route, slot, width)
        self.network, index = self.network.including(route.nodes)
        identity = self.number if request is None else request
        new = np.array([(end, identity, bit_rate, index, slot, width, 0)], dtype=LIGHTPATH)
        self.network.set_fibres(new, np.array(fibres))
        kernels.toggle(self.network.fabric, self.state.free[0], new)
        self._make_room(1)
        self._keep(np.concatenate([self.lightpaths(), new]), stream=0)
        return Lightpath.of(self.network, new[0])

    def release(self, requests: Array | Sequence[int], stream: int = 0) -> Array:
        """End now the lightpaths whose `request` is one of these, and return them."""
        lightpaths = self.lightpaths(stream)
        ending = np.isin(lightpaths["request"], requests)
        kernels.toggle(self.network.fabric, self.state.free[stream], lightpaths[ending])
        self._keep(lightpaths[~ending], stream)
        return lightpaths[ending]

    def cut(self, link: int) -> Array:
        """Take all of a link's fibres out of service, and return the lightpaths dropped."""
        dropped = []
        for stream in range(self.streams):
            lightpaths = self.lightpaths(stream)
            owner, grids = self.network.crossings(lightpaths["route"])
            on_link = owner[grids // self.network.directions == link]
            dropped.append(self.release(lightpaths["request"][on_link], stream))
        self.state.free[:, :, self.network.grids_of(link)] = 0
        self.down |= {link}
        return np.concatenate(dropped)

    def repair(self, link: int) -> None:
        if link in self.down:
            grids = self.network.grids_of(link)
            self.state.free[:, :, grids] = self.network.usable[:, grids]
            self.down -= {link}

    def admit(self, requests: Array) -> Array:
        """Make sure that the heaps can hold a lightpath for each of these requests."""
        self._make_room(requests.shape[1])
        return self._checked(requests)

    def _make_room(self, more: int) -> None:
        heaps, needed = self.state.lightpaths, int(self.state.active.max()) + more
        if heaps.shape[1] < needed:
            grown = np.empty((self.streams, needed + needed // 8), dtype=LIGHTPATH)
            grown[:, : heaps.shape[1]] = heaps
            self.state = self.state._replace(lightpaths=grown)

    def _keep(self, lightpaths: Array, stream: int) -> None:
        self.state.lightpaths[stream, : len(lightpaths)] = np.sort(lightpaths, order="end")
        self.state.active[stream] = len(lightpaths)

    def _checked(self, requests: Array) -> Array:
        if len(requests) != self.streams:
            raise InputError(f"Got requests for {len(requests)} streams, not {self.streams}.")
        return np.ascontiguousarray(requests)


class Stepper:
    """Walks a simulator through a chunk of requests, for a caller that decides each in Python."""

    def __init__(self, simulator: Simulator, requests: Array) -> None:
        self._simulator = simulator
        self._requests = simulator.admit(requests)
        self._choices = np.full((simulator.streams, 2), FIRST_FIT, dtype=np.int64)
        self._decisions = np.empty(simulator.streams, dtype=DECISION)
        shape = (simulator.streams, len(FeatureTable(simulator.network.k)))
        self.features = np.empty(shape, dtype=np.float32)  # of the pending request; overwritten
        self.left = requests.shape[1]
        self._call(-1)

    def step(self, actions: Array | int, slots: Array | int = FIRST_FIT) -> Array:
        """Decide the pending request of each stream. The next call overwrites the result."""
        if not self.left:
            raise IndexError("every request of this chunk is decided")
        self._choices[:, 0] = actions
        self._choices[:, 1] = slots
        self._call(self._requests.shape[1] - self.left)
        self._simulator.number += 1
        self.left -= 1
        return self._decisions

    def _call(self, at: int) -> None:
        simulator = self._simulator
        kernels.step(
            simulator.network.fabric,
            simulator.state,
            simulator.number,
            self._requests,
            at,
            self._choices,
            self._decisions,
            self.features,
        )
