"""Random access to one stream: any request of a run, exactly as it was."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from xrlcore.errors import InputError, quote, whole_number
from xrlcore.limits import MAX_INTERVENTIONS, MAX_REQUEST_NUMBER
from xrlcore.progress import Progress, silent
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.interventions import Intervention, effects
from xrlcore.sim.lightpaths import Lightpath
from xrlcore.sim.network import Network
from xrlcore.sim.policy import Policy
from xrlcore.sim.records import ACCEPTED, LIGHTPATH, REQUEST, VERDICTS, Array
from xrlcore.sim.route import Route
from xrlcore.sim.simulator import Log, Simulator
from xrlcore.sim.traffic import NO_LOAD, Traffic, single_stream

BLOCK = 512  # requests between snapshots
_MILESTONE = 64  # every so many blocks, a snapshot is kept for good


@dataclass(frozen=True, eq=False)
class Moment:
    """One decision, and the network as the policy saw it. Copy `before` to change it."""

    policy: Policy
    number: int
    request: Array  # one REQUEST record, with shape (1,)
    before: Simulator
    after: Simulator
    features: NDArray[np.float32]  # a row of `policy.columns`
    action: int  # the policy's, also when the request was placed by hand
    verdict: str
    slot: int  # -1, like the width's 0, when rejected
    width: int
    by_hand: bool  # an intervention placed it, whatever the policy chose
    dropped: Array  # LIGHTPATH records that an intervention has just ended
    counted: int  # requests since the warm-up, this one included
    blocked: int  # how many of those were rejected

    @property
    def network(self) -> Network:
        return self.before.network

    @property
    def src(self) -> int:
        return int(self.request["src"][0])

    @property
    def dst(self) -> int:
        return int(self.request["dst"][0])

    @property
    def bit_rate(self) -> float:
        return float(self.request["bit_rate"][0])

    @property
    def arrival(self) -> float:
        return float(self.request["arrival"][0])

    @property
    def accepted(self) -> bool:
        return self.verdict == VERDICTS[ACCEPTED]

    @cached_property
    def routes(self) -> list[Route]:
        """The policy's candidates, which actions index."""
        return self.network.candidates(self.src, self.dst)

    @cached_property
    def placed(self) -> list[Lightpath]:
        """What the request lit: one lightpath, unless it was rejected, or split by hand."""
        records = np.sort(self.after.lightpaths(), order="slot")
        own = records[records["request"] == self.number]
        return [Lightpath.of(self.after.network, record) for record in own]

    @property
    def route(self) -> Route | None:
        """The one that carries the request."""
        if self.by_hand:
            return self.placed[0].route
        return self.routes[self.action] if self.accepted else None

    @cached_property
    def route_features(self) -> NDArray[np.float32]:
        """The paper's features, over the policy's own candidates."""
        return np.asarray(self.before.observe(self.request, self.network)[0])

    @cached_property
    def mask(self) -> NDArray[np.bool_]:
        return FeatureTable(self.network.k).masks(self.route_features)

    @cached_property
    def probabilities(self) -> NDArray[np.float64]:
        if not self.policy.uses_features:
            return np.asarray(np.eye(self.network.k + 1)[self.action])
        return np.asarray(self.policy.probabilities(self.features[None], self.mask[None])[0])


@dataclass
class _Cursor:
    simulator: Simulator
    traffic: Traffic
    blocked: int = 0

    def copy(self) -> _Cursor:
        return replace(self, simulator=self.simulator.copy(), traffic=self.traffic.copy())


class Replay:
    """Recomputes any part of a run from snapshots. Threads may share one."""

    def __init__(
        self, policy: Policy, traffic: Traffic, interventions: Sequence[Intervention] = ()
    ) -> None:
        traffic = single_stream(traffic, policy.scenario)
        self.policy, self.traffic, self.interventions = policy, traffic, tuple(interventions)
        self.warm_up = traffic.warm_up
        injected = [event.at for event in interventions if event.kind == "inject"]
        self.length = (
            MAX_REQUEST_NUMBER + 1 if traffic.length is None else traffic.length + len(injected)
        )
        if len(interventions) > MAX_INTERVENTIONS:
            raise InputError(f"A run takes at most {MAX_INTERVENTIONS} interventions.")
        if len(set(injected)) < len(injected):
            raise InputError("Two injected requests have the same number.")
        for event in interventions:
            self._request_number(event.at)
            effects.check(event, policy.network)
        self._lock = threading.Lock()
        self._milestones = {0: _Cursor(Simulator.for_policy(policy), traffic.copy())}
        self._recent: LRUCache[int, _Cursor] = LRUCache(16)
        self._logs: LRUCache[int, Log] = LRUCache(16)

    def branch(self, interventions: Sequence[Intervention]) -> Replay:
        """This run with other interventions. Snapshots from before they differ are shared."""
        twin = Replay(self.policy, self.traffic, interventions)
        same = 0
        for ours, theirs in zip(self.interventions, twin.interventions, strict=False):
            if ours != theirs:
                break
            same += 1
        differing = [*self.interventions[same:], *twin.interventions[same:]]
        last = min((event.at for event in differing), default=self.length) // BLOCK
        with self._lock:
            for block, cursor in [*self._milestones.items(), *self._recent.items()]:
                if block <= last:
                    twin._keep(block, cursor)
        return twin

    def moment(self, number: int, progress: Progress = silent) -> Moment:
        """Request `number`, counted from 0."""
        number = self._request_number(number)
        cursor = self._seek(number // BLOCK, progress)
        self._advance(cursor, number)
        request, dropped = self._next_request(cursor)
        before = cursor.simulator.copy()
        log = self._decide(cursor, request[None], features=True).select((0, 0))
        return Moment(
            policy=self.policy,
            number=number,
            request=request,
            before=before,
            after=cursor.simulator.copy(),
            features=log.features,
            action=int(log.decisions["action"]),
            verdict=VERDICTS[log.decisions["verdict"]],
            slot=int(log.decisions["slot"]),
            width=int(log.decisions["width"]),
            by_hand=bool(log.decisions["route"] < 0 and not log.rejected),
            dropped=dropped,
            counted=max(number + 1 - self.warm_up, 0),
            blocked=cursor.blocked,
        )

    def log(self, start: int, stop: int, progress: Progress = silent) -> Log:
        """Requests `start` to `stop - 1`, or to the end of a trace, with their features."""
        start = self._request_number(start)
        stop = max(min(whole_number("stop", stop), self.length), start)
        blocks = range(start // BLOCK, max(stop - 1, start) // BLOCK + 1)
        logs = [self._block_log(block, progress) for block in blocks]
        return Log.join(logs).select(slice(start % BLOCK, start % BLOCK + stop - start))

    def chunks(self, count: int, size: int, features: bool = False) -> Iterator[Log]:
        """The first `count` requests, at most `size` at a time. No snapshot is kept."""
        cursor = self._seek(0, silent)
        for stop in range(size, count + size, size):
            yield from self._advance(cursor, min(stop, count), features)

    def find(
        self,
        start: int,
        wanted: Callable[[Log], Array] = lambda log: log.rejected,
        within: int = 200_000,
    ) -> int | None:
        """The first request from `start` on that is `wanted`: by default, rejected."""
        start = whole_number("start", start)
        stop = min(start + whole_number("within", within), self.length)
        while start < stop:
            end = min((start // BLOCK + 1) * BLOCK, stop)
            if len(hits := np.flatnonzero(wanted(self.log(start, end)))):
                return start + int(hits[0])
            start = end
        return None

    def _request_number(self, number: int) -> int:
        if not self.length:
            raise InputError(NO_LOAD)
        if isinstance(number, Real) and not 0 <= number < self.length:
            raise InputError(
                f"There is no request {quote(number)}: this run has 0 to {self.length - 1:,}."
            )
        return whole_number("request", number)

    def _events_at(self, number: int) -> list[Intervention]:
        """An injection comes first, since it makes the request that the others may change."""
        events = (event for event in self.interventions if event.at == number)
        return sorted(events, key=lambda event: event.kind != "inject")

    def _keep(self, block: int, cursor: _Cursor) -> None:
        (self._recent if block % _MILESTONE else self._milestones)[block] = cursor

    def _seek(self, block: int, progress: Progress) -> _Cursor:
        """A cursor of the caller's own at the start of a block."""
        with self._lock:
            known = max(at for at in (*self._milestones, *self._recent) if at <= block)
            cursor = (self._milestones.get(known) or self._recent[known]).copy()
        for at in range(known + 1, block + 1):
            self._advance(cursor, at * BLOCK)
            if at % _MILESTONE == 0 or block - at < 8:
                with self._lock:
                    self._keep(at, cursor.copy())
            if at % 16 == 0:
                progress((at - known) / (block - known))
        return cursor

    def _block_log(self, block: int, progress: Progress) -> Log:
        with self._lock:
            log = self._logs.get(block)
        if log is None:
            cursor = self._seek(block, progress)
            stop = min((block + 1) * BLOCK, self.length)
            log = Log.join(self._advance(cursor, stop, features=True), axis=1).select(0)
            with self._lock:
                self._logs[block] = log
                if stop < self.length:
                    self._keep(block + 1, cursor.copy())
        return log

    def _advance(self, cursor: _Cursor, stop: int, features: bool = False) -> list[Log]:
        logs = []
        while (now := cursor.simulator.number) < stop:
            until = min([stop, *(event.at for event in self.interventions if event.at >= now)])
            if until > now:
                requests = cursor.traffic.take(until - now)
            else:
                requests = self._next_request(cursor)[0][None]
            logs.append(self._decide(cursor, requests, features))
        return logs

    def _decide(self, cursor: _Cursor, requests: Array, features: bool) -> Log:
        unscored = max(self.warm_up - cursor.simulator.number, 0)
        events = self._events_at(cursor.simulator.number)
        log = effects.decide(events, cursor.simulator, self.policy, requests, features)
        cursor.blocked += int(log.rejected[0, unscored:].sum())
        return log

    def _next_request(self, cursor: _Cursor) -> tuple[Array, Array]:
        """Move on to the next arrival. Returns the request, and the lightpaths dropped."""
        simulator = cursor.simulator
        events = self._events_at(simulator.number)
        if any(event.kind == "inject" for event in events):
            request = np.zeros(1, dtype=REQUEST)
            request["draw"] = cursor.traffic.spare_draw(simulator.number)
            request["arrival"] = cursor.traffic.clock
            request["holding"] = cursor.traffic.mean_holding
        else:
            request = cursor.traffic.take(1)[0]
        simulator.arrive(request)
        dropped = [np.empty(0, dtype=LIGHTPATH)]
        dropped += [effects.apply(event, simulator, request) for event in events]
        return request, np.concatenate(dropped)


def next_disagreement(one: Replay, other: Replay, start: int, within: int) -> int | None:
    """The first request from `start` on that two policies do not send the same way."""

    def paths(replay: Replay, begin: int, end: int) -> list[tuple[int, ...]]:
        table, routes = replay.policy.network.table, replay.log(begin, end).decisions["route"]
        return [table.path(route) if route >= 0 else () for route in routes.tolist()]

    stop = min(start + within, one.length, other.length)
    for begin in range(start, stop, BLOCK):
        end = min(begin + BLOCK, stop)
        both = zip(paths(one, begin, end), paths(other, begin, end), strict=True)
        for number, (ours, theirs) in enumerate(both, begin):
            if ours != theirs:
                return number
    return None
