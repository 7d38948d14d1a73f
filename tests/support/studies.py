"""A tiny study's settings, and workers that cost next to nothing."""

import time
from concurrent.futures import Future
from pathlib import Path

from xrlcore.pipeline.methods import GRID_SEARCH
from xrlcore.pipeline.study import Result
from xrlcore.pipeline.task import Work, execute

FORMAT_1 = Path(__file__).parents[1] / "data" / "study-v1"
SCENARIO = ("deeprmsa", "--set", "slots=24", "--set", "load=40", "--set", "k=2")
BUDGET = ("--steps", "2000", "--rows", "1000", "--explained-rows", "20", "--requests", "1000")


def grid_search(**grids):
    return GRID_SEARCH.model_copy(update={"grids": grids})


class InlineWorkers:
    """Runs tasks in this process. With `known`, a study, it hands back that study's results."""

    capacity = 2

    def __init__(self, known=None, fail=None):
        self.known, self.fail, self.ran = known, fail or {}, []

    def submit(self, task, inputs, kept):
        self.ran.append(task.name)
        future = Future()
        if task.name in self.fail:
            future.set_exception(self.fail[task.name])
        elif self.known and (folder := self.known.finished().get(task.name)):
            future.set_result(dict(Result(folder)))
        else:
            future.set_result(execute(Work(task, inputs, kept=kept)))
        return future

    def latest(self, task):
        return 0.0, []

    def take_kept(self, task):
        return None

    def close(self):
        pass


def files_of(study):
    """Every finished step's files, each checked against its checksum."""
    return {name: dict(Result(folder)) for name, folder in study.finished().items()}


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found
