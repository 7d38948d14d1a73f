"""Real processes: jobs, kills and Ctrl-C."""

import os
import shlex
import shutil
import signal
import subprocess
import sys

import psutil
import pytest

from support.studies import InlineWorkers, files_of, until
from xrlcore.errors import InputError, StudyError
from xrlcore.locations import shipped
from xrlcore.pipeline.execution import jobs
from xrlcore.pipeline.execution.proposal import Proposal
from xrlcore.pipeline.execution.run_study import run_study
from xrlcore.pipeline.execution.status import Journal, Status, read_entry
from xrlcore.pipeline.execution.workers import LocalWorkers
from xrlcore.pipeline.settings import QUICK, StudySettings
from xrlcore.pipeline.storage import store
from xrlcore.pipeline.study import Study

ENDLESS = StudySettings(variants=(), requests=10**10)
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals")


def working(folder):
    """Wait until a worker reports. Returns the run's process, then those that it started."""

    def has_progress():
        status = jobs.look(folder).status
        return status and any(done for done, _ in status.running.values())

    until(has_progress)
    process = psutil.Process(read_entry(folder).process[0])
    return [process, *process.children(recursive=True)]


def have_ended(processes):
    def has_ended(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return until(lambda: all(map(has_ended, processes)))


@posix_only
def test_a_job_runs_alone_and_can_be_killed_resumed_and_cancelled(copy, xrl):
    folder = Proposal("long", "mine", settings=ENDLESS).start()
    assert jobs.look(folder).state == "running"
    with pytest.raises(StudyError, match=r"already running|Another run"):
        jobs.resume(folder)
    processes = working(folder)
    assert os.getsid(processes[0].pid) != os.getsid(0)  # so it outlives us and our terminal
    code, _, error = xrl("run", "operator", "--quick", "--out", folder)
    assert code == 2
    assert "Another run is writing" in error
    assert jobs.look(folder).state == "running"
    assert Study(folder).settings == ENDLESS

    processes[0].kill()
    assert have_ended(processes)
    assert jobs.look(folder).state == "stopped"

    jobs.resume(folder)
    process = psutil.Process(read_entry(folder).process[0])
    jobs.cancel(folder)  # even before it has begun to work
    assert have_ended([process])
    assert jobs.look(folder).state == "cancelled"


@posix_only
def test_ctrl_c_stops_every_process_with_a_short_message(tiny, copy):
    options = ["run", "mine", "--requests", str(10**10), "--jobs", "1", "--out", copy]
    run = subprocess.Popen(
        [sys.executable, "-m", "xrlcore", *options],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    processes = working(copy)
    os.killpg(run.pid, signal.SIGINT)  # as a terminal does
    error = run.communicate(timeout=60)[1]
    assert run.returncode == 130
    assert "repeat the command to resume" in error
    assert "Traceback" not in error
    assert have_ended(processes)
    assert files_of(Study(copy))["masked-0/explain"] == files_of(tiny)["masked-0/explain"]


def test_a_killed_worker_is_replaced(tiny, copy, tmp_path):
    parent, mark = os.getpid(), tmp_path / "died"

    def fragile(features, masks):
        if os.getpid() != parent and not mark.exists():
            mark.touch()
            psutil.Process().kill()
        return masks.argmax(axis=1)

    functions = {"fragile": fragile}
    study = run_study("mine", copy, functions=functions, steps=["score"], workers=LocalWorkers(1))
    assert mark.exists()
    assert files_of(study)["fragile/score"]


def test_a_task_that_keeps_killing_its_worker_is_given_up(tiny, copy):
    from concurrent.futures import BrokenExecutor

    shutil.rmtree(Study(copy).finished()["mscl/score"])
    workers = InlineWorkers(tiny, fail={"mscl/score": BrokenExecutor()})
    with pytest.raises(StudyError, match="died 3 times"):
        run_study("mine", copy, workers=workers)
    assert workers.ran == ["mscl/score"] * 3
    job = jobs.look(copy)
    assert (job.state, job.can_resume) == ("failed", True)
    assert "'mscl/score' failed" in job.message


def test_a_job_shows_the_curves_of_finished_and_running_agents(tiny, copy, rerun):
    with pytest.raises(StudyError):
        rerun(copy, seeds=2, fail={"masked-1/train": InputError("Not yet.")})
    point = {"step": 10, "blocking": 0.5}
    job = jobs.Job(
        copy, "running", Study(copy), "", Status(0, 1, 0, 9, {"masked-1/train": (0.1, [point])})
    )
    assert {record["seed"] for record in job.curves()} == {0, 1}
    assert job.curves()[-1] == {"variant": "masked", "seed": 1, **point}


def test_a_reused_process_id_is_not_taken_for_the_job(copy):
    Journal(copy)
    entry = read_entry(copy)
    assert entry.is_running
    assert not entry.model_copy(update={"process": (os.getpid(), 1.0)}).is_running
    shutil.rmtree(copy / ".xrl-progress")


@pytest.mark.parametrize(
    "changes",
    [{}, QUICK, {**QUICK, "steps": 4_000_000, "seeds": 3}, {"variants": (), "lean": True}],
)
def test_the_command_shown_makes_the_same_study(home, xrl, monkeypatch, changes):
    def record(*arguments, **options):
        made.extend(arguments)
        raise InputError("Seen.")

    made, settings = [], StudySettings().replace(**changes)
    monkeypatch.setattr("xrlcore.pipeline.execution.run_study.run_study", record)
    proposal = Proposal("It's $(mine)", "operator", ("load=600", "k = 3"), settings)
    xrl(*shlex.split(proposal.command())[1:])
    assert (made[0].load, made[0].k, *made[1:]) == (600, 3, proposal.folder, settings)


def test_the_estimate_grows_with_the_work(home):
    def seconds(*overrides, scenario="operator", **changes):
        return Proposal("a", scenario, overrides, StudySettings().replace(**changes)).seconds()

    assert seconds(**QUICK) < seconds() < seconds(seeds=3)
    assert seconds() < seconds("k=20")
    assert seconds() < seconds("slots=2000")
    assert seconds() < seconds("load=500", scenario="germany50")


def test_only_a_network_without_results_is_trained_in_place(tiny, copy, home):
    store.create_study(home / "saved", tiny.scenario)
    assert Proposal("saved", "saved").folder == home / "saved"
    assert Proposal("saved", "saved", ("load=9",)).folder == home / "saved-2"
    assert Proposal("saved", "mine").folder == home / "saved-2"
    assert Proposal("mine", "mine").folder == home / "mine-2"
    assert Proposal("operator", "operator").folder == home / "operator-2"
    with pytest.raises(StudyError, match="shipped"):
        jobs.resume(shipped("artifacts") / "operator")


def test_too_many_jobs_are_refused_before_a_folder_is_made(home, monkeypatch):
    monkeypatch.setattr(jobs, "MAX_JOBS", 0)
    with pytest.raises(InputError, match="are running"):
        Proposal("more", settings=ENDLESS).start()
    assert not home.exists()
