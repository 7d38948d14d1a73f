"""Blocking, with its interval, from long simulations."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from xrlcore.errors import InputError, quote, whole_number
from xrlcore.intervals import Interval, rate_interval
from xrlcore.jit import kernel
from xrlcore.limits import MAX_REQUESTS, MAX_THREADS
from xrlcore.progress import Progress, silent
from xrlcore.sim.interventions import Intervention
from xrlcore.sim.policy import Policy
from xrlcore.sim.records import ACCEPTED, VERDICTS, Array
from xrlcore.sim.replay import Replay
from xrlcore.sim.simulator import Log, Simulator
from xrlcore.sim.traffic import NO_LOAD, PoissonTraffic, Traffic, single_stream

STREAMS = 10
DEFAULT_REQUESTS = 200_000
_CHUNK = 2**14  # requests in memory at a time, over all streams

Recorder = Callable[[int, Log], object]
"""Receives the number of a chunk's first request, and that chunk of the one stream."""


@dataclass(frozen=True)
class Evaluation:
    """Counts after the warm-up. A row is a stream, or a stretch of the only stream."""

    verdicts: Array  # (row, verdict)
    routes: Array  # (row, candidate): requests carried
    gbps: Array  # (row, 2): carried, and blocked
    simulated: int = 0  # warm-up included
    seconds: float = 0.0

    @property
    def requests(self) -> int:
        return int(self.verdicts.sum())

    @property
    def interval(self) -> Interval:
        offered = self.verdicts.sum(axis=1)
        return rate_interval(offered - self.verdicts[:, ACCEPTED], offered)

    @property
    def blocking(self) -> float:
        return 1 - int(self.verdicts[:, ACCEPTED].sum()) / self.requests

    @property
    def stream_blocking(self) -> Array:
        """Row by row, for paired comparisons between policies on the same seed."""
        return np.asarray(1 - self.verdicts[:, ACCEPTED] / self.verdicts.sum(axis=1))

    def summary(self) -> dict[str, Any]:
        """The figures as plain JSON values. Rates are fractions of all requests."""
        interval = self.interval
        return {
            "requests": self.requests,
            "blocking": interval.mean,
            "ci95": [interval.low, interval.high],
            "bitrate_blocking": float(self.gbps[:, 1].sum() / self.gbps.sum()),
            "verdicts": dict(
                zip(VERDICTS, (self.verdicts.sum(axis=0) / self.requests).tolist(), strict=True)
            ),
            "route_use": (self.routes.sum(axis=0) / self.requests).tolist(),
        }

    @property
    def requests_per_second(self) -> float:
        return self.simulated / self.seconds

    def _repr_html_(self) -> str:
        from xrlcore.report.notebook import evaluation_html

        return evaluation_html(self)


def chunks(
    simulator: Simulator, policy: Policy, traffic: Traffic, count: int, features: bool = False
) -> Iterator[Log]:
    """Run the next `count` requests of every stream, a bounded number at a time."""
    size = max(_CHUNK // traffic.streams, 64)
    for done in range(0, count, size):
        yield simulator.run(policy, traffic.take(min(size, count - done)), features)


def advance(simulator: Simulator, policy: Policy, traffic: Traffic, count: int) -> None:
    """Like `chunks`, for requests that nobody counts."""
    for _ in chunks(simulator, policy, traffic, count):
        pass


def warmed_up(policy: Policy, traffic: Traffic, cut: int | None = None) -> Simulator:
    """A new simulator after the traffic's warm-up. The link `cut` is down from the start."""
    simulator = Simulator.for_policy(policy, traffic.streams)
    if cut is not None:
        simulator.cut(cut)
    advance(simulator, policy, traffic, traffic.warm_up)
    return simulator


def evaluate(
    policy: Policy,
    requests: int | None = None,
    seed: int = 0,
    *,
    traffic: Traffic | None = None,
    interventions: Sequence[Intervention] = (),
    record: Recorder | None = None,
    simulator: Callable[[Policy, int], Simulator] = Simulator.for_policy,
    threads: int = 1,
    progress: Progress = silent,
) -> Evaluation:
    """Count `requests` decisions of a policy on its scenario.

    They are shared among independent streams, unless `traffic`, `interventions` or `record` asks
    for a single one: that is cut into stretches instead, whose means give the interval. Policies
    evaluated with one seed meet the same requests. `threads` changes only the time taken.
    """
    if not isinstance(policy, Policy):
        raise InputError(
            f"Bad value {quote(policy)} for 'policy': it should be a policy, such as "
            "Heuristic('ksp-ff', scenario) or Run('operator', 'masked').open_policy()."
        )
    if requests is not None:
        requests = whole_number("requests", requests, 1, MAX_REQUESTS)
    threads = whole_number("threads", threads, 1, MAX_THREADS)
    if traffic is not None:
        traffic = single_stream(traffic, policy.scenario)
    elif record or interventions:
        traffic = PoissonTraffic(policy.scenario, seed)
    replay = Replay(policy, traffic, interventions) if traffic and interventions else None
    if traffic and traffic.length is not None:
        length = replay.length if replay else traffic.length
        if not length:
            raise InputError(NO_LOAD)
        requests = min(requests or length, length)
    requests = requests or DEFAULT_REQUESTS
    if replay:
        _check_in_time(interventions, replay.warm_up + requests)
    rows = min(STREAMS, requests)
    quotas = (requests + np.arange(rows)[::-1]) // rows
    tally = np.zeros((rows, len(VERDICTS)), int), np.zeros((rows, policy.network.k), int)
    gbps = np.zeros((rows, 2))

    # A job is some streams, and for each the rows that it fills, with their first requests.
    if traffic:
        jobs = [(traffic, [list(range(rows))])]
    else:
        groups = np.array_split(np.arange(rows), min(threads, rows) if policy.compiled() else 1)
        jobs = [
            (PoissonTraffic(policy.scenario, seed, group.tolist()), group[:, None].tolist())
            for group in groups
        ]
    simulated = requests + sum(source.warm_up * source.streams for source, _ in jobs)

    abandoned, done = threading.Event(), {source: 0 for source, _ in jobs}

    def work(source: Traffic, stream_rows: list[list[int]], count: int) -> None:
        features = record is not None
        if replay:
            logs = replay.chunks(count, _CHUNK, features)
        else:
            logs = chunks(simulator(policy, source.streams), policy, source, count, features)
        for log in logs:
            if abandoned.is_set():
                return
            first = done[source]
            done[source] += log.requests.shape[1]
            if record:
                record(first, log.select(0))
            for stream, own_rows in enumerate(stream_rows):
                begin = source.warm_up - first
                for row in own_rows:
                    part = stream, slice(max(begin, 0), max(begin + quotas[row], 0))
                    counts = tally[0][row], tally[1][row], gbps[row]
                    _count(log.requests[part], log.decisions[part], *counts)
                    begin += quotas[row]
            progress(min(sum(done[job] * job.streams for job, _ in jobs) / simulated, 1))

    # Compile, or load the compiled kernels, before the clock starts.
    nothing = simulator(policy, jobs[0][0].streams).run(policy, jobs[0][0].take(0))
    _count(nothing.requests[0], nothing.decisions[0], tally[0][0], tally[1][0], gbps[0])
    started = time.perf_counter()
    tasks = [(job, own, job.warm_up + int(quotas[own[0]].sum())) for job, own in jobs]
    with ThreadPoolExecutor(threads) as pool:
        others = [pool.submit(work, *task) for task in tasks[1:]]
        try:
            work(*tasks[0])
            for other in others:
                other.result()
        finally:
            abandoned.set()  # or Ctrl-C would wait for the other threads to finish
    return Evaluation(*tally, gbps, simulated, time.perf_counter() - started)


def _check_in_time(interventions: Sequence[Intervention], stop: int) -> None:
    last = max(interventions, key=lambda event: event.at)
    if last.at >= stop:
        raise InputError(
            f"{quote(str(last))} comes after the last request simulated, {stop - 1:,}. "
            "Simulate more requests."
        )


@kernel
def _count(requests: Array, decisions: Array, verdicts: Array, routes: Array, gbps: Array) -> None:
    for at in range(len(requests)):
        verdict = decisions[at]["verdict"]
        verdicts[verdict] += 1
        gbps[int(verdict != ACCEPTED)] += requests[at]["bit_rate"]
        if decisions[at]["route"] >= 0:  # not for one placed by hand
            routes[decisions[at]["action"]] += 1
