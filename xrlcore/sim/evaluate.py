"""Blocking, with its interval, from long simulations."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from xrlcore.errors import InputError, check_type, quote, whole_number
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
    examples = "Heuristic('ksp-ff', scenario) or Run('operator', 'masked').open_policy()"
    check_type("policy", policy, Policy, f"a policy, such as {examples}")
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
    quotas = (requests + np.arange(rows)[::-1]) // rows  # the requests that each row counts
    verdicts, routes = (np.zeros((rows, size), int) for size in (len(VERDICTS), policy.network.k))
    gbps = np.zeros((rows, 2))
    jobs = [_Job(traffic, [list(range(rows))])] if traffic else _jobs(policy, seed, rows, threads)
    simulated = requests + sum(job.traffic.warm_up * job.traffic.streams for job in jobs)
    abandoned = threading.Event()

    def count(log: Log, part: object, row: int) -> None:
        selected = log.select(part)
        _count(selected.requests, selected.decisions, verdicts[row], routes[row], gbps[row])

    def work(job: _Job) -> None:
        source, features = job.traffic, record is not None
        length = source.warm_up + int(quotas[job.rows[0]].sum())
        if replay:
            logs = replay.chunks(length, _CHUNK, features)
        else:
            logs = chunks(simulator(policy, source.streams), policy, source, length, features)
        for log in logs:
            if abandoned.is_set():
                return
            if record:
                record(job.done, log.select(0))
            for stream, own_rows in enumerate(job.rows):
                begin = source.warm_up - job.done
                for row in own_rows:
                    count(log, (stream, slice(max(begin, 0), max(begin + quotas[row], 0))), row)
                    begin += quotas[row]
            job.done += log.requests.shape[1]
            progress(min(sum(each.done * each.traffic.streams for each in jobs) / simulated, 1))

    # Compile, or load the compiled kernels, before the clock starts.
    first, *others = jobs
    count(simulator(policy, first.traffic.streams).run(policy, first.traffic.take(0)), 0, 0)
    started = time.perf_counter()
    # The first job stays in this thread, as `record` and a policy in Python expect.
    with ThreadPoolExecutor(threads) as pool:
        futures = [pool.submit(work, job) for job in others]
        try:
            work(first)
            for future in futures:
                future.result()
        finally:
            abandoned.set()  # or Ctrl-C would wait for the other threads to finish
    return Evaluation(verdicts, routes, gbps, simulated, time.perf_counter() - started)


@dataclass
class _Job:
    """The streams that one thread simulates."""

    traffic: Traffic
    rows: list[list[int]]  # for each stream, the rows of the evaluation that it fills in turn
    done: int = 0  # requests of each stream


def _jobs(policy: Policy, seed: int, streams: int, threads: int) -> list[_Job]:
    """Random traffic, with a row for each stream. A policy in Python takes them all together."""
    groups = np.array_split(np.arange(streams), min(threads, streams) if policy.compiled() else 1)
    return [
        _Job(PoissonTraffic(policy.scenario, seed, group.tolist()), group[:, None].tolist())
        for group in groups
    ]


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
