"""Studies as jobs: processes of their own, which outlive whatever started them.

All that is known about a job is in its study's folder, so any process can watch or cancel it.
"""

from __future__ import annotations

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from xrlcore.errors import InputError, StudyError
from xrlcore.limits import MAX_JOBS
from xrlcore.locations import is_shipped, study_folders
from xrlcore.pipeline.evidence.records import Record, curve_records
from xrlcore.pipeline.execution.status import PROGRESS, Journal, Status, ask_to_stop, read_entry
from xrlcore.pipeline.runs import Run
from xrlcore.pipeline.steps.step import Step
from xrlcore.pipeline.steps.table import STEPS
from xrlcore.pipeline.storage import store
from xrlcore.pipeline.storage.locate import as_argument
from xrlcore.pipeline.storage.manifest import MANIFEST, NewerFormat
from xrlcore.pipeline.study import Study, subjects_of
from xrlcore.text import plural

State = Literal["running", "finished", "new", "cancelled", "stopped", "failed", "damaged", "newer"]
_JOB_MODULE = "xrlcore.pipeline.execution.job_process"


@dataclass(frozen=True)
class Job:
    """A study, and how far it has got, at one moment."""

    folder: Path
    state: State
    study: Study | None = None  # None if its manifest cannot be read
    message: str = ""  # why it failed, or what is damaged
    status: Status | None = None  # while it runs, from its first report on

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def is_shipped(self) -> bool:
        return is_shipped(self.folder)

    @property
    def can_resume(self) -> bool:
        is_idle = self.state not in ("running", "finished", "new")
        return is_idle and self.study is not None and not self.is_shipped

    def summary(self) -> str:
        """What the study is of, in a line. It holds users' text."""
        if self.study is None:
            return ""
        scenario, settings = self.study.scenario, self.study.settings
        text = f"{scenario.topology.name}, {scenario.slots} slots, {scenario.load:,g} Erlang."
        if self.state == "new":
            return f"{text} Heuristics run on it already."
        text += f" {', '.join([*settings.variants, *settings.policies]) or 'Heuristics only'}"
        if settings.definitions:
            text += f"; {plural(settings.seeds, 'seed')} of {settings.steps:,} steps"
        done, total = len(self.study.finished()), len(self.study.manifest.steps)
        is_short = done < total and self.state != "running"
        return f"{text}. {done} of {total} tasks done." if is_short else f"{text}."

    def doing(self) -> list[str]:
        """Each running task in a few words. They hold users' text."""
        verbs = {step.name: step.doing for step in STEPS}
        phrases = []
        for name, (done, _curve) in self.status.running.items() if self.status else ():
            subject, _, step = name.partition("/")
            phrases.append(f"{verbs.get(step, Step.doing)} {subject} ({done:.0%})")
        return phrases

    def curves(self) -> list[Record]:
        """Points of the learning curves, those of agents still in training included."""
        if self.study is None:
            return []
        records: list[Record] = []
        with suppress(StudyError):  # the run is about to rebuild what is damaged
            records += curve_records(self.study)
        saved = {(record["variant"], record["seed"]) for record in records}
        for agent in subjects_of(self.study.settings):
            report = self.status and self.status.running.get(f"{agent.folder}/train")
            if report and (agent.name, agent.seed) not in saved:
                records += [{"variant": agent.name, "seed": agent.seed, **at} for at in report[1]]
        return records


def look(folder: Path) -> Job:
    """Never raises on a damaged study: it says what is wrong."""
    entry = read_entry(folder)
    try:
        study = Run(study=as_argument(folder)).open_study()
    except InputError as error:
        state: State = "newer" if isinstance(error, NewerFormat) else "damaged"
        return Job(folder, state, message=str(error))
    assert study is not None
    if entry and entry.is_running:
        return Job(folder, "running", study, status=entry.status)
    finished = study.finished()
    damage = next(filter(None, map(_damage, finished.values())), None)
    if finished and len(finished) == len(study.manifest.steps) and not damage:
        return Job(folder, "finished", study)
    if entry and entry.state == "failed":
        return Job(folder, "failed", study, entry.message)
    if damage:
        return Job(folder, "damaged", study, damage)
    if entry and entry.state == "cancelled":
        return Job(folder, "cancelled", study)
    if entry:
        return Job(folder, "stopped", study, "Its process was killed, or the machine restarted.")
    return Job(folder, "stopped" if study.manifest.steps else "new", study)


def _damage(result: Path) -> str | None:
    with suppress(OSError):  # a run may have just replaced it
        files = [entry.stat() for entry in os.scandir(result)]
        return _checked(result, tuple((file.st_size, file.st_mtime_ns) for file in files))
    return None


@lru_cache(maxsize=8192)
def _checked(result: Path, stamps: object) -> str | None:
    try:
        store.verified(result)
    except StudyError as error:
        return str(error)
    return None


def all_jobs() -> list[Job]:
    """Every study that has a name: running ones, then the user's newest, then shipped ones."""
    jobs = [look(folder) for folder in study_folders().values()]

    def place(job: Job) -> tuple[object, ...]:
        if job.is_shipped:
            return 2, job.name
        return (0, job.name) if job.state == "running" else (1, -_modified(job.folder))

    return sorted(jobs, key=place)


def _modified(folder: Path) -> float:
    with suppress(OSError):
        return (folder / MANIFEST).stat().st_mtime
    return 0


def resume(folder: Path) -> None:
    """Start a process that does whatever the study lacks."""
    if is_shipped(folder):
        raise StudyError(f"{folder.name!r} is a shipped study. Start one of your own.")
    check_room()
    with store.locked(folder):
        job = look(folder)
        if job.study is None or job.state == "running":
            raise StudyError(job.message or f"The study {job.name!r} is already running.")
        (folder / PROGRESS).mkdir(exist_ok=True)
        detached: dict[str, Any] = {"start_new_session": True}
        if sys.platform == "win32":
            detached = {"creationflags": subprocess.CREATE_NO_WINDOW}
        with (folder / PROGRESS / "log.txt").open("wb") as log:
            command = [sys.executable, "-m", _JOB_MODULE, str(folder.resolve())]
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **detached
            )
        Journal(folder, process.pid)  # it counts as running from now on
    threading.Thread(target=process.wait, daemon=True).start()  # or it would end as a zombie


def cancel(folder: Path) -> None:
    """Stop the run in this folder, and wait a moment for that. Its finished steps are kept."""
    ask_to_stop(folder)
    deadline = time.monotonic() + 2
    while (entry := read_entry(folder)) and entry.is_running and time.monotonic() < deadline:
        time.sleep(0.05)


def check_room() -> None:
    entries = map(read_entry, study_folders().values())
    if sum(1 for entry in entries if entry and entry.is_running) >= MAX_JOBS:
        raise InputError(f"{MAX_JOBS} studies are running. Wait for one to end, or cancel it.")
