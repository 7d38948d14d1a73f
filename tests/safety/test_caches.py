"""A damaged, read-only or full cache costs time, and nothing else."""

import errno
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from xrlcore import Run, cache, load_scenario
from xrlcore.jit import kernel
from xrlcore.network.routes import find_routes
from xrlcore.sim import load_search


def zero_a_block(data):
    middle = len(data) // 2
    return data[:middle] + bytes(512) + data[middle + 512 :]


DAMAGE = [zero_a_block, lambda data: b"", lambda data: data[:-1]]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XRL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def routes():
    table = find_routes.__wrapped__(load_scenario("deeprmsa").topology, 5, "km")
    return [array.tolist() for array in table]


def double(values):
    return 2 * values[0]


def doubled():
    """The answer of a kernel as a new process would get it, and whether it was compiled."""
    fresh = kernel(double)
    return fresh(np.array([21])), bool(fresh.stats.cache_misses)


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_route_table_is_rebuilt(folder, damage):
    right = routes()
    (entry,) = (folder / "routes").iterdir()
    whole = entry.read_bytes()
    entry.write_bytes(damage(whole))
    assert routes() == right
    assert entry.read_bytes() == whole


def test_a_damaged_kernel_is_compiled_again_once(folder):
    assert doubled() == (42, True)
    (entry,) = (folder / "kernels").iterdir()
    for damage in DAMAGE:
        entry.write_bytes(damage(entry.read_bytes()))
        assert [doubled(), doubled()] == [(42, True), (42, False)]


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_cache_that_cannot_be_written_changes_no_answer(folder, monkeypatch, code):
    def refuse(path, data):
        path.touch()
        raise OSError(code, "cannot write")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", refuse)
        uncached = routes()
        assert doubled() == (42, True)
    assert not [path for path in folder.rglob("*") if path.is_file()]
    assert uncached == routes()


def test_old_entries_go_even_if_a_folder_lies_among_them(folder, monkeypatch):
    monkeypatch.setattr(cache, "_KEPT", 2)
    (folder / "kernels" / "left by 1.0.0").mkdir(parents=True)
    for key in range(5):
        cache.write("kernels", key, b"data")
    assert sum(path.is_file() for path in (folder / "kernels").iterdir()) == 2


def test_a_found_load_is_kept_for_its_own_scenario_and_target(folder, monkeypatch):
    scenario = load_scenario("deeprmsa", slots=30)
    found = load_search.load_for(scenario, 0.1, True)
    monkeypatch.setattr(load_search, "find_load", None)
    assert load_search.load_for(scenario, 0.1, True) == found
    for other in (scenario, 0.1, False), (scenario, 0.09, True), (scenario.replace(k=2), 0.1, True):
        with pytest.raises(TypeError):
            load_search.load_for(*other)


def test_a_cached_kernel_runs_without_the_compiler():
    script = (
        "import sys, xrlcore; print(xrlcore.Run().replay().moment(3235).verdict, "
        "'numba.np.arraymath' in sys.modules)"
    )
    assert Run().replay().moment(3235).verdict == "no_room"
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"no_room", b"False"]


def test_a_file_may_stand_where_the_cache_should_be(folder):
    folder.write_text("mine")
    assert routes()
    assert doubled() == (42, True)
    assert folder.read_text() == "mine"
