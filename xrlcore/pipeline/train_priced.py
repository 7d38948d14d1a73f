"""Step 1 for the priced agent: policy search by CMA-ES, on the requests that it accepts.

The candidates of a generation start from one network state and meet the same requests, so that
their ranks reflect their parameters more than their luck. Luck still dominates any one
generation: the agent is the average of the search's centres over its latest half.
"""

import math

import numpy as np
from cmaes import SepCMA

from xrlcore.limits import MAX_LOAD
from xrlcore.pipeline.agents import checkpoint_file
from xrlcore.pipeline.task import Files, Work, to_json
from xrlcore.policies.priced import GENES, LIMIT, Priced, starting_genes
from xrlcore.sim.evaluate import chunks
from xrlcore.sim.layout import Array
from xrlcore.sim.scenario import EPISODE_REQUESTS, Scenario
from xrlcore.sim.simulator import Simulator
from xrlcore.sim.traffic import PoissonTraffic

POPULATION = 48
LONGEST_TRIAL = 12_000  # requests that one candidate meets
FULL_SPREAD_FROM = 20_000_000  # requests; a smaller budget cannot afford to stray as far
RESTART_EVERY = 25  # generations; noise shrinks CMA's steps, and small steps drown in noise
ENOUGH_BLOCKING = 0.015  # to learn from; the search raises a lighter load until it sees this
LOAD_STEP = 1.1
WORTHS = np.arange(5, -1, -0.5)  # tried before the search, from hardly ever declining down
CURVE_POINTS = 20
CHECKPOINTS = (0, 1, 4)  # curve points whose agents are kept, beside the last
SEARCH_SHARE, CURVE_SHARE, CHECK_SHARE = 0.88, 0.05, 0.05  # of the budget; the rest calibrates


class _Space:
    """The genes as one vector, and the agent that a vector stands for."""

    def __init__(self, scenario: Scenario) -> None:
        genes = starting_genes(scenario)
        sizes = [len(values) for values in genes.values()]
        self.start = np.concatenate(list(genes.values()))
        self.spread = np.repeat([GENES[name].spread for name in genes], sizes)
        self.worth = np.repeat([name == "worth" for name in genes], sizes)
        self._edges, self._untrained = np.cumsum(sizes)[:-1], Priced("priced", scenario)

    def agent(self, vector: Array) -> Priced:
        genes = dict(zip(GENES, np.split(vector.clip(-LIMIT, LIMIT), self._edges), strict=True))
        model = self._untrained
        return Priced(model.name, model.scenario, genes, model.outlook)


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
        logs = chunks(simulator, agent, traffic, requests)
        return sum(int(log.rejected.sum()) for log in logs) / requests

    def move_on(self) -> None:
        """Later trials start where the last one ended."""
        self._simulator, self._traffic = self._ended


def _busy_bench(agent: Priced, seed: int, requests: int) -> _Bench:
    """A bench at the scenario's load, or at the first higher one that blocks enough."""
    bench = _Bench(agent, agent.scenario.load, seed, stream=0)
    for _ in range(30):
        blocking = bench.blocking(agent, requests)
        load = bench.load * LOAD_STEP ** (1 if blocking else 2)
        if blocking >= ENOUGH_BLOCKING or load > MAX_LOAD:
            break
        bench = _Bench(agent, load, seed, stream=0)
    return bench


class _Search:
    def __init__(self, space: _Space, seed: int, budget: int) -> None:
        self.space, self.seed = space, seed
        probe = max(budget // 1000, EPISODE_REQUESTS)
        self.bench = _busy_bench(space.agent(space.start), seed, probe)
        starts = [np.where(space.worth, worth, space.start) for worth in WORTHS]
        self.start = self.best_of(starts[::-1], probe)
        self.centres = [self.start]
        self.trial = int(np.clip(budget // (100 * POPULATION), 200, LONGEST_TRIAL))
        self.generations = max(int(SEARCH_SHARE * budget / (POPULATION * self.trial)), 1)
        self._step = space.spread * min(budget / FULL_SPREAD_FROM, 1) ** 0.25

    def best_of(self, vectors: list[Array], requests: int) -> Array:
        """The one that blocks least on the same requests; the first on a tie."""
        return min(vectors, key=lambda v: self.bench.blocking(self.space.agent(v), requests))

    def generation(self) -> None:
        done = len(self.centres) - 1
        if done % RESTART_EVERY == 0:
            centre, seed = self.centres[-1] / self._step, (self.seed * 7919 + done) % 2**32
            self._cma = SepCMA(centre, 1.0, seed=seed, population_size=POPULATION)
        points = [self._cma.ask() for _ in range(POPULATION)]
        agents = (self.space.agent(point * self._step) for point in points)
        scores = [self.bench.blocking(agent, self.trial) for agent in agents]
        self._cma.tell(list(zip(points, scores, strict=True)))
        self.bench.move_on()
        self.centres.append(self._cma.mean * self._step)

    @property
    def average(self) -> Array:
        return np.asarray(np.mean(self.centres[len(self.centres) // 2 :], axis=0))

    def checked(self, requests: int) -> Array:
        """The average, or a step back towards the start if fresh traffic shows it went astray."""
        steps = [self.start + part * (self.average - self.start) for part in (1, 0.5, 0)]
        return self.best_of(steps, max(requests // len(steps), 1))


def train_priced(work: Work) -> Files:
    seed, budget = work.options["seed"], work.options["search_requests"]
    space = _Space(work.scenario)
    search = _Search(space, seed, budget)
    # The curve is measured at the scenario's own load.
    judge = _Bench(space.agent(space.start), work.scenario.load, seed, stream=1)
    marks = np.unique(np.linspace(0, search.generations, CURVE_POINTS + 1).round()).tolist()
    files, curve = {}, []
    for done in range(search.generations + 1):
        if done:
            search.generation()
        point, is_last = None, done == search.generations
        if done in marks:
            vector = search.checked(int(CHECK_SHARE * budget)) if is_last else search.average
            agent = space.agent(vector)
            blocking = judge.blocking(agent, math.ceil(CURVE_SHARE * budget / len(marks)))
            step = max(budget * done // search.generations, 1)
            point = {
                "step": step,
                "blocking": round(blocking, 6),
                "episode_reward": round(EPISODE_REQUESTS * (1 - blocking), 2),
            }
            if is_last or len(curve) in CHECKPOINTS:
                files[checkpoint_file(step)] = agent.to_bytes()
            curve.append(point)
        work.report(done / search.generations, point)
    return files | {"curve.json": to_json(curve)}
