"""A real Dask scheduler and two worker processes, on loopback."""

import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata

import pytest

from benchmarks.cluster import contents, loopback_cluster
from xrlcore.errors import InputError, StudyError
from xrlcore.pipeline.evidence.records import blocking_records
from xrlcore.pipeline.execution import cluster as dask_workers
from xrlcore.pipeline.execution.cluster import ClusterWorkers
from xrlcore.pipeline.execution.run_study import run_study
from xrlcore.pipeline.study import Study

distributed = pytest.importorskip("distributed")


def test_a_cluster_through_thick_and_thin(tiny, tmp_path, monkeypatch, xrl_json):
    """One test, because starting the workers and loading their libraries is most of its cost."""
    out, saved = tmp_path / "study", {}
    with loopback_cluster(2) as cluster:

        def lose_a_worker(status):
            if status.done >= 2 and not saved:
                saved.update({path: path.stat().st_ino for path in Study(out).finished().values()})
                cluster.workers[0].kill()

        # Losing a worker loses no finished work, and the results equal the local ones.
        workers = ClusterWorkers(cluster.address)
        assert workers.capacity == 2
        run_study(tiny.scenario, out, tiny.settings, workers=workers, on_status=lose_a_worker)
        assert 2 <= len(saved) < len(tiny.finished())
        assert {path: path.stat().st_ino for path in saved} == saved
        assert contents(Study(out)) == contents(tiny)

        # A user's module travels with its task.
        monkeypatch.syspath_prepend(tmp_path)
        (tmp_path / "only_here.py").write_text("def first(_, masks): return masks.argmax(axis=1)")
        options = "--policies", "only_here:first", "--scheduler", cluster.address
        xrl_json("train", out, *options, "--out", out)
        blocking = {record["policy"]: record["blocking"] for record in blocking_records(Study(out))}
        assert blocking["only_here:first"] == blocking["ksp-ff"]

        # Progress comes back, and an abandoned task frees its worker.
        def interrupt(status):
            if any(done for done, _ in status.running.values()):
                raise KeyboardInterrupt

        def endless(on_status):
            settings = tiny.settings.replace(variants=(), requests=10**10)
            workers = ClusterWorkers(cluster.address, patience=2)
            run_study(
                tiny.scenario, tmp_path / "long", settings, workers=workers, on_status=on_status
            )

        with pytest.raises(KeyboardInterrupt):
            endless(interrupt)
        with distributed.Client(cluster.address, set_as_default=False) as client:
            assert client.submit(abs, -1).result(timeout=60) == 1

        with pytest.raises(StudyError, match="Run the same command to resume"):
            endless(lambda status: cluster.scheduler.kill())


def test_a_workers_threads_take_turns(monkeypatch):
    import cloudpickle

    def execute(work):
        busy.append(work)
        time.sleep(0.01)
        busy.pop()
        return {"alone": not busy}

    busy = []
    monkeypatch.setattr(dask_workers, "execute", execute)
    packed, version = cloudpickle.dumps(0), metadata.version("xrlcore")
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda _: dask_workers._execute(packed, version), range(8)))
    assert all(result["alone"] for result in results)
    with pytest.raises(InputError, match="Install the same"):
        dask_workers._execute(packed, "0.0.1")


def test_an_unreachable_scheduler_is_named():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, and not listening
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(InputError, match=f"Cannot reach a Dask scheduler at '{address}'"):
            ClusterWorkers(address, patience=0.3)


def test_without_the_extra_the_message_says_how_to_add_it(tmp_path, xrl, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    code, _, error = xrl("run", "operator", "--scheduler", "somewhere", "--out", tmp_path)
    assert code == 2
    assert 'pip install ".[cluster]"' in error
