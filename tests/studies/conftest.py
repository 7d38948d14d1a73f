import json
import os
import shutil
import subprocess
import sys

import pytest

from support.studies import BUDGET, SCENARIO, InlineWorkers
from xrlcore.pipeline.execution import jobs
from xrlcore.pipeline.execution.run_study import run_study
from xrlcore.pipeline.study import Study


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The one study that these tests really train, by the command line on local processes."""
    pytest.importorskip("torch")
    out = tmp_path_factory.mktemp("tiny")
    options = [*SCENARIO, *BUDGET, "--variants", "masked", "--jobs", "1", "--json", "--out", out]
    done = subprocess.run([sys.executable, "-m", "xrlcore", "run", *options], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    assert json.loads(done.stdout)["surrogates"]
    assert b" left" in done.stderr
    return Study(out)


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty folder of the user's studies. Jobs get one core, and end with the test."""
    monkeypatch.setenv("XRL_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    yield tmp_path / "home" / "studies"
    for folder in tmp_path.glob("home/studies/*"):
        jobs.cancel(folder)


@pytest.fixture
def copy(tiny, home):
    """A copy of the tiny study, saved as the user's study "mine"."""
    return shutil.copytree(tiny.folder, home / "mine")


@pytest.fixture
def rerun(tiny, monkeypatch):
    """Run the tiny study in a folder, from its known results. Returns the tasks that ran."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)

    def run(folder, only=None, fail=None, **changes):
        workers, settings = InlineWorkers(tiny, fail), tiny.settings.replace(**changes)
        run_study(tiny.scenario, folder, settings, steps=only, workers=workers)
        return set(workers.ran)

    return run


@pytest.fixture
def inline(monkeypatch):
    """Have the command line use `InlineWorkers`: `inline(known)` returns them."""

    def use(known=None):
        workers = InlineWorkers(known)
        monkeypatch.setattr("xrlcore.cli.study._workers", lambda scheduler, jobs: workers)
        return workers

    return use
