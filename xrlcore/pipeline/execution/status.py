"""How a run is getting on, kept in its study's `.xrl-progress` folder for anyone to watch."""

from __future__ import annotations

import shutil
import time
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import psutil
from pydantic import BaseModel

from xrlcore.errors import InputError, StudyError, describe
from xrlcore.files import write_atomically
from xrlcore.pipeline.storage.manifest import checksum

PROGRESS = ".xrl-progress"
_ENTRY, _CANCEL, _TRACEBACK = "status.json", "cancel", "traceback.txt"

Report = tuple[float, list[dict[str, float]]]
"""A running task's fraction done, and its learning curve so far."""


class Cancelled(StudyError):
    """Someone asked the run to stop."""


@dataclass(frozen=True)
class Status:
    done: int  # tasks finished by this run
    total: int  # tasks that this run has to do
    fraction: float  # of their expected time
    seconds_left: float
    running: Mapping[str, Report]  # by task name
    failures: list[str] = field(default_factory=list)  # a sentence for each failed task


class Entry(BaseModel):
    """How a folder's latest run stands, or how it ended. One that finished leaves no entry."""

    process: tuple[int, float]  # its id and start time, since ids are reused
    state: Literal["running", "cancelled", "failed"] = "running"
    message: str = ""
    status: Status | None = None

    @property
    def is_running(self) -> bool:
        with suppress(psutil.Error, ValueError):
            found = psutil.Process(self.process[0])
            is_same = abs(found.create_time() - self.process[1]) < 2
            return self.state == "running" and is_same and found.status() != psutil.STATUS_ZOMBIE
        return False


def read_entry(folder: Path) -> Entry | None:
    with suppress(OSError, ValueError):
        return Entry.model_validate_json((folder / PROGRESS / _ENTRY).read_bytes())
    return None


def ask_to_stop(folder: Path) -> None:
    """The request names the run, so that a later one ignores it."""
    if (entry := read_entry(folder)) and entry.is_running:
        write_atomically(folder / PROGRESS / f"{_CANCEL}-{entry.process[0]}", b"")


class Journal:
    """Writes the entry of one process. The caller holds the folder's lock."""

    def __init__(self, folder: Path, pid: int | None = None) -> None:
        process = psutil.Process(pid)
        self._folder, self._written = folder / PROGRESS, 0.0
        self._entry = Entry(process=(process.pid, process.create_time()))
        self._cancel = self._folder / f"{_CANCEL}-{process.pid}"
        self._write()

    def update(self, status: Status) -> None:
        if self._cancel.exists():
            raise Cancelled("The run was cancelled. Its finished steps are kept.")
        self._entry.status = status
        if time.monotonic() - self._written > 0.9:
            self._write()

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Note how the block ends."""
        try:
            yield
        except (Cancelled, KeyboardInterrupt):
            self._entry.state = "cancelled"
            self._write()
            raise
        except BaseException as error:
            self._entry.state, self._entry.message = "failed", describe(error)
            self._write()
            raise
        else:
            shutil.rmtree(self._folder, ignore_errors=True)
        finally:
            with suppress(OSError):
                self._cancel.unlink()

    def keep(self, key: str, state: bytes) -> None:
        """Save how far the task with this key has got."""
        with suppress(OSError, InputError):  # that costs only time, after an interruption
            write_atomically(self._folder / f"{key}.kept", checksum(state).encode() + state)

    def kept(self, key: str) -> bytes | None:
        """None too if it is damaged: the task then starts again."""
        with suppress(OSError):
            data = (self._folder / f"{key}.kept").read_bytes()
            return data[8:] if checksum(data[8:]).encode() == data[:8] else None
        return None

    def drop_kept(self, key: str) -> None:
        (self._folder / f"{key}.kept").unlink(missing_ok=True)

    def explain(self, error: BaseException) -> str:
        """A task's failure in a sentence. An unforeseen one also leaves its traceback."""
        if not isinstance(error, InputError):
            with suppress(OSError), (self._folder / _TRACEBACK).open("a", encoding="utf-8") as log:
                traceback.print_exception(error, file=log)
                return f"{describe(error)} The traceback is in {log.name!r}."
        return describe(error)

    def _write(self) -> None:
        self._written = time.monotonic()
        with suppress(OSError):  # on a full disk, the result that cannot be saved says so
            write_atomically(self._folder / _ENTRY, self._entry.model_dump_json().encode())
