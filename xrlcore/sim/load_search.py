"""The load at which a policy blocks a chosen share of requests."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterable
from functools import partial
from numbers import Real
from typing import NamedTuple

import numpy as np

from xrlcore import cache
from xrlcore.errors import InputError, bad_value, quote
from xrlcore.limits import MAX_LOAD
from xrlcore.progress import Progress, silent
from xrlcore.sim.evaluate import Evaluation, evaluate
from xrlcore.sim.first_fit import FirstFit
from xrlcore.sim.policy import Policy
from xrlcore.sim.scenario import Scenario
from xrlcore.sim.simulator import Simulator
from xrlcore.sim.traffic import PoissonTraffic, pair_weights
from xrlcore.text import percent

LOWEST_BLOCKING, HIGHEST_BLOCKING = 1e-4, 0.95
_LOWEST_LOAD = 1e-3
_REJECTIONS = 3000  # that a trial should see; they come in bursts
USUAL_TRIALS = 9
_RUNGS_A_DOUBLING = 8
_SEARCH_VERSION = 1  # raise it when a search would end at another load
CONTENDERS = ("ff-ksp", "ksp-ff", "least-spectrum", "ksp-ff-hops")  # the usual winner first


def ladder_load(start: float, rung: int) -> float:
    """A load to try, within the limits. Rung 0 is `start`, and each rung is about 9% higher."""
    load = min(max(start * 2 ** (rung / _RUNGS_A_DOUBLING), _LOWEST_LOAD), MAX_LOAD)
    return float(f"{load:.3g}") if rung else start


def rung_below(start: float, is_over: Callable[[float], bool]) -> int | None:
    """The last rung before blocking crosses a target: stride until it does, then halve the gap.

    None if no load crosses it. `is_over` may be asked about a load more than once.
    """
    starts_over = is_over(start)
    near, stride = 0, -2 if starts_over else 2
    while is_over(ladder_load(start, near + stride)) == starts_over:
        near += stride
        if ladder_load(start, near) in (_LOWEST_LOAD, MAX_LOAD):
            return None
        if abs(stride) < 2 * _RUNGS_A_DOUBLING:
            stride *= 2
    low, high = sorted((near, near + stride))
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if is_over(ladder_load(start, middle)) else (middle, high)
    return low


class FoundLoad(NamedTuple):
    load: float  # Erlang, to three significant digits
    evaluation: Evaluation  # at that load


def find_load(
    policy_factory: Callable[[Scenario], Policy],
    scenario: Scenario,
    blocking: float,
    *,
    requests: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> FoundLoad:
    """Enclose the load, then close in with Brent's method. The scenario's own load is ignored.

    Every trial counts `requests` of the same seed, so blocking rises almost smoothly with load.
    By default they are enough to see some thousands of rejections.
    """
    from scipy.optimize import brentq

    if not isinstance(blocking, Real) or not LOWEST_BLOCKING <= blocking <= HIGHEST_BLOCKING:
        shares = f"{LOWEST_BLOCKING:g} to {HIGHEST_BLOCKING:g}"
        percents = f"{LOWEST_BLOCKING:.2%} to {HIGHEST_BLOCKING:.0%}"
        raise bad_value("blocking", blocking, f"{shares} ({percents})")
    trials: dict[float, Evaluation] = {}

    def excess(load: float) -> float:
        load = float(f"{load:.3g}")
        if load not in trials:
            policy = policy_factory(scenario.replace(load=load))
            # One stream needs one warm-up; a policy in Python is faster on several at a time.
            traffic = PoissonTraffic(policy.scenario, seed) if policy.compiled() else None
            enough = round(max(_REJECTIONS / blocking, 100_000, 20 * load))
            count = enough if requests is None else requests
            trials[load] = evaluate(policy, count, seed, traffic=traffic)
            progress(min(len(trials) / USUAL_TRIALS, 0.95))
        return math.log(trials[load].blocking / blocking + 0.01) - math.log(1.01)

    start = min(max(_first_guess(scenario), 1.0), MAX_LOAD)
    rung = rung_below(start, lambda load: excess(load) > 0)
    if rung is None and excess(start) > 0:
        raise InputError(
            f"No load gives {percent(blocking)} blocking: even an idle network blocks "
            f"{percent(trials[min(trials)].blocking)}. Some requests may be out of reach, "
            "or need more slots than a link has."
        )
    if rung is None:
        raise InputError(
            f"No load gives {percent(blocking)} blocking: {MAX_LOAD:,.0f} Erlang, the limit, "
            f"blocks {percent(trials[MAX_LOAD].blocking)}."
        )
    low, high = (math.log(ladder_load(start, at)) for at in (rung, rung + 1))
    brentq(lambda log: excess(math.exp(log)), low, high, xtol=0.004)
    progress(1)
    load = min(trials, key=lambda tried: abs(excess(tried)))
    return FoundLoad(load, trials[load])


def least_blocking(names: Iterable[str], scenario: Scenario, requests: int) -> str:
    """Of these first-fit heuristics, on the same requests. The first of them on a tie."""

    def blocking(name: str) -> float:
        policy = FirstFit(name, scenario)
        return evaluate(policy, requests, traffic=PoissonTraffic(scenario)).blocking

    return min(names, key=blocking)


def find_best_load(
    scenario: Scenario, blocking: float, progress: Progress = silent
) -> tuple[str, FoundLoad]:
    """The first-fit heuristic that carries most at this blocking, and that load."""
    searched: dict[str, FoundLoad] = {}
    name = CONTENDERS[0]
    while name not in searched:
        found = find_load(partial(FirstFit, name), scenario, blocking, progress=progress)
        searched[name], at_load = found, scenario.replace(load=found.load)
        contenders = dict.fromkeys([name, *CONTENDERS])
        name = least_blocking(contenders, at_load, found.evaluation.requests // 3)
    return max(searched.items(), key=lambda item: item[1].load)


def load_for(scenario: Scenario, blocking: float, is_best: bool) -> tuple[str, float]:
    """KSP-FF or else the best heuristic, and the load at which it blocks this much.

    It is cached, because every command on such a scenario asks again.
    """
    key = _SEARCH_VERSION, scenario.fingerprint, blocking, is_best
    if kept := cache.read("loads", key):
        name, load = json.loads(kept)
        return name, load
    if is_best:
        name, (load, _) = find_best_load(scenario, blocking)
    else:
        name, load = "ksp-ff", find_load(partial(FirstFit, "ksp-ff"), scenario, blocking).load
    cache.write("loads", key, json.dumps([name, load]).encode())
    return name, load


def parse_blocking(text: str) -> float:
    """A rate written as "1%", "0,5 %" or "0.01"."""
    number = text.strip().replace(",", ".")
    try:
        return float(number[:-1]) / 100 if number.endswith("%") else float(number)
    except ValueError:
        raise InputError(f"Bad blocking {quote(text)}: write it as 1% or 0.01.") from None


def _first_guess(scenario: Scenario) -> float:
    """The load that would fill a third of the free spectrum, with all requests on first routes."""
    network, weights = scenario.network(), pair_weights(scenario)
    fabric, routes = network.fabric, network.fabric.first[weights > 0]
    rates, shares = np.array(scenario.bit_rates).T
    width = np.average(rates, weights=shares) / np.maximum(network.efficiency[routes], 12.5)
    used = weights[weights > 0] @ ((width + 0.5 + fabric.guard) * fabric.hops[routes])
    return float(Simulator(network).spectrum().free.sum() / used / 3)
