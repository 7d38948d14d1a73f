"""Step 1 for the priced agent: policy search by CMA-ES, on the requests that it accepts.

The candidates of a generation start from one network state and meet the same requests, so that
their ranks reflect their parameters more than their luck. Generations take the training loads in
turn. Luck still dominates any one of them: the agent is the average of the search's centres over
its latest half.
"""

import json
import math
from itertools import takewhile

import numpy as np
from cmaes import SepCMA

from xrlcore.limits import MAX_LOAD
from xrlcore.pipeline.methods import PricedSearch
from xrlcore.pipeline.subjects import checkpoint_file
from xrlcore.pipeline.task import Output, Work, to_json
from xrlcore.policies.cost.priced import LIMIT, PARAMETERS, Priced, starting_parameters
from xrlcore.sim.evaluate import advance, chunks
from xrlcore.sim.records import Array
from xrlcore.sim.scenario import EPISODE_REQUESTS, Scenario
from xrlcore.sim.simulator import Simulator
from xrlcore.sim.traffic import PoissonTraffic

LOAD_STEP, MOST_LOAD_STEPS = 1.1, 30
# Logarithms of the cost of rejecting: those tried before the search, and raises tried after it.
REJECTION_COSTS = np.arange(5, -1, -0.5)  # from hardly ever declining down
REJECTION_RAISES = (2.0, 0.5, 0.0)  # a tie goes to the first
CURVE_POINTS = 21
SHORTEST_POINT = 5_000  # requests
CHECKPOINTS = (0, 1, 4)  # curve points whose agents are kept, beside the last
SEARCH_SHARE, CURVE_SHARE, CHECK_SHARE = 0.9, 0.05, 0.05  # of the budget


class _Space:
    """The parameters as one vector, and the agent that a vector stands for."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, parameters = scenario, starting_parameters(scenario)
        sizes = [len(values) for values in parameters.values()]
        self.start = np.concatenate(list(parameters.values()))
        self.spread = np.repeat([PARAMETERS[name].spread for name in parameters], sizes)
        self.rejection = np.repeat([name == "worth" for name in parameters], sizes)
        self._edges, self._expected = np.cumsum(sizes)[:-1], Priced("priced", scenario).expected

    def agent(self, vector: Array) -> Priced:
        parameters = dict(
            zip(PARAMETERS, np.split(vector.clip(-LIMIT, LIMIT), self._edges), strict=True)
        )
        return Priced("priced", self.scenario, parameters, self._expected)


class _Bench:
    """A warm network and its coming requests, on which agents are tried in turn."""

    def __init__(self, agent: Priced, load: float, seed: int, stream: int) -> None:
        self.load = load
        self._traffic = PoissonTraffic(agent.scenario.replace(load=load), seed, [stream], "train")
        self._simulator = Simulator.for_policy(agent)
        self.blocking(agent, self._traffic.warm_up)
        self.move_on()

    def blocking(self, agent: Priced, requests: int) -> float:
        simulator, traffic = self._ended = self._simulator.copy(), self._traffic.copy()
        # A decision pays off about one holding time later. Counting from the first request
        # would favour agents that spend the room which their predecessor left them.
        lead_in = min(round(self.load), requests // 4)
        advance(simulator, agent, traffic, lead_in)
        logs = chunks(simulator, agent, traffic, requests - lead_in)
        return sum(int(log.rejected.sum()) for log in logs) / (requests - lead_in)

    def move_on(self) -> None:
        """Later trials start where the last one ended."""
        self._simulator, self._traffic = self._ended


def _training_benches(
    agent: Priced, seed: int, requests: int, method: PricedSearch
) -> list[_Bench]:
    """Lightest first: from a load that only just blocks enough, up to the scenario's if heavier.

    An agent that met only overload would decline requests at loads where all of them fit.
    """
    own = bench = _Bench(agent, agent.scenario.load, seed, stream=0)
    for _ in range(MOST_LOAD_STEPS):
        blocking = bench.blocking(agent, requests)
        load = bench.load * LOAD_STEP ** (1 if blocking else 2)
        if blocking >= method.enough_blocking or load > MAX_LOAD:
            break
        bench = _Bench(agent, load, seed, stream=0)
    if bench is not own or method.loads == 1:
        return [bench]
    for _ in range(MOST_LOAD_STEPS):
        bench = _Bench(agent, bench.load / LOAD_STEP, seed, stream=0)
        if bench.blocking(agent, requests) < method.enough_blocking:
            break
    loads = np.geomspace(bench.load, own.load, method.loads).tolist()
    return [_Bench(agent, load, seed, stream=3 + at) for at, load in enumerate(loads)]


def _overall_blocking(benches: list[_Bench], agent: Priced, requests: int) -> float:
    """A mean over the roots of the rates, so that the heaviest load does not drown the others."""
    share = max(requests // len(benches), 1)
    return float(np.mean([math.sqrt(bench.blocking(agent, share)) for bench in benches]) ** 2)


def _clearly_best(blocking: list[float], requests: int) -> int:
    """The first of several rates that is within a standard error of the lowest."""
    bar = min(blocking) + math.sqrt(min(blocking) * (1 - min(blocking)) / requests)
    return next(at for at, rate in enumerate(blocking) if rate <= bar)


class _Search:
    def __init__(self, space: _Space, seed: int, budget: int, method: PricedSearch) -> None:
        self.space, self.seed, self.method = space, seed, method
        shortest = min(space.scenario.warm_up, budget // 50)
        probe = max(budget // 1000, shortest)
        self.benches = _training_benches(space.agent(space.start), seed, probe, method)
        # Begin just above the cost that would decline something, unless declining clearly pays.
        starts = [np.where(space.rejection, cost, space.start) for cost in REJECTION_COSTS]
        rates = [self.benches[0].blocking(space.agent(start), probe) for start in starts]
        idle = sum(1 for _ in takewhile(rates[0].__eq__, rates[1:]))
        self.centres = [starts[idle + _clearly_best(rates[idle:], probe)]]
        self.trial = max(min(budget // (100 * method.population), method.longest_trial), shortest)
        trials = int(SEARCH_SHARE * budget - probe * len(starts)) // self.trial
        self.population = int(np.clip(trials // 20, 8, method.population))
        self.generations = max(trials // self.population, 1)
        self._step = space.spread * min(budget / method.full_spread_from, 1) ** 0.25

    def generation(self, known: list[float] | None) -> list[float]:
        """Its candidates' blocking, which an interrupted search has `known` already."""
        done = len(self.centres) - 1
        if done % self.method.restart_every == 0:
            centre, seed = self.centres[-1] / self._step, (self.seed * 7919 + done) % 2**32
            self._cma = SepCMA(centre, 1.0, seed=seed, population_size=self.population)
        points = [self._cma.ask() for _ in range(self.population)]
        agents = (self.space.agent(point * self._step) for point in points)
        bench = self.benches[done % len(self.benches)]
        if known:  # later trials start where the last one ended
            bench.blocking(self.space.agent(points[-1] * self._step), self.trial)
        scores = known or [bench.blocking(agent, self.trial) for agent in agents]
        self._cma.tell(list(zip(points, scores, strict=True)))
        bench.move_on()
        self.centres.append(self._cma.mean * self._step)
        return scores

    @property
    def average(self) -> Array:
        return np.asarray(np.mean(self.centres[len(self.centres) // 2 :], axis=0))

    def checked(self, budget: int) -> Array:
        """The average, if fresh traffic shows that it beats the start, fit for the real load."""
        space, vectors = self.space, [self.centres[0], self.average]
        requests = max(budget // (len(vectors) + len(REJECTION_RAISES)), 1)
        rates = [
            _overall_blocking(self.benches, space.agent(vector), requests) for vector in vectors
        ]
        vector = vectors[_clearly_best(rates, requests)]
        # Declining that paid under a raised load may only do harm under the scenario's own.
        agent = space.agent(vector)
        loads = [min(bench.load, space.scenario.load) for bench in self.benches]
        benches = [_Bench(agent, load, self.seed, stream=2) for load in loads]
        raised = (vector + space.rejection * more for more in REJECTION_RAISES)
        return min(raised, key=lambda v: _overall_blocking(benches, space.agent(v), requests))


def train_priced(work: Work) -> Output:
    seed, budget = work.options["seed"], work.options["search_requests"]
    space = _Space(work.scenario)
    search = _Search(space, seed, budget, work.options["search"])
    # Every point of the curve is measured on the same requests, at the scenario's own load.
    judge = _Bench(space.agent(space.start), work.scenario.load, seed, stream=1)
    points = int(np.clip(CURVE_SHARE * budget / SHORTEST_POINT, 2, CURVE_POINTS))
    marks = np.unique(np.linspace(0, search.generations, points).round()).tolist()
    files: dict[str, bytes] = {}
    curve: list[dict[str, float]] = []
    scores: list[list[float]] = json.loads(work.kept or "[]")  # by generation
    for done in range(search.generations + 1):
        if done > len(scores):
            scores.append(search.generation(None))
            work.keep(to_json(scores))
        elif done:
            search.generation(scores[done - 1])
        point, is_last = None, done == search.generations
        if done in marks:
            vector = search.checked(int(CHECK_SHARE * budget)) if is_last else search.average
            agent = space.agent(vector)
            blocking = judge.blocking(agent, math.ceil(CURVE_SHARE * budget / len(marks)))
            step = budget * (done + 1) // (search.generations + 1)
            point = {
                "step": step,
                "blocking": round(blocking, 6),
                "episode_reward": round(EPISODE_REQUESTS * (1 - blocking), 2),
            }
            if is_last or len(curve) in CHECKPOINTS:
                files[checkpoint_file(step)] = agent.to_bytes()
            curve.append(point)
        work.report(done / search.generations, point)
    return Output(curve, files)
