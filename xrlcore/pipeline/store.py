"""Writing to a study folder. Whenever a writer stops, the folder opens and can be resumed."""

from __future__ import annotations

import itertools
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path

from filelock import FileLock, Timeout

from xrlcore.errors import StudyError
from xrlcore.files import partial_name, write_atomically
from xrlcore.locations import study_folders, user_folder
from xrlcore.pipeline.settings import StudySettings
from xrlcore.pipeline.study import CHECKSUMS, MANIFEST, Manifest, Result, Study, checksum
from xrlcore.pipeline.task import Files, Task, to_json
from xrlcore.sim.presets import PRESETS
from xrlcore.sim.scenario import Scenario

THINNED = "thinned"
"""A file that marks a result from which `lean` deleted something."""

_LIBRARIES = (
    *("xrlcore", "numpy", "numba", "scipy", "torch", "stable-baselines3", "sb3-contrib", "cmaes"),
    *("scikit-learn", "xgboost", "xgboost-cpu", "lightgbm", "shap"),
)


def new_study_folder(name: str) -> Path:
    """Make an empty folder among the user's studies, with a name that no study has."""
    stem = re.sub(r"[^a-z0-9]+", "-", name.lower())[:40].strip("-") or "study"
    taken = {*PRESETS, *study_folders()}
    for number in itertools.count(1):
        folder = user_folder() / "studies" / (stem if number == 1 else f"{stem}-{number}")
        if folder.name not in taken:
            with suppress(FileExistsError):
                folder.mkdir(parents=True)
                return folder
    raise AssertionError("unreachable")


def create_study(folder: Path, scenario: Scenario, settings: StudySettings | None = None) -> Study:
    """A study with no results yet. Heuristics run on it at once."""
    with locked(folder):
        if (folder / MANIFEST).exists():
            raise StudyError(f"{str(folder)!r} already holds a study.")
        write_manifest(folder, scenario, settings or StudySettings(), ())
    return Study(folder)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Be the folder's only writer. The system drops the lock if the process dies."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=0.5)
    except Timeout:
        raise StudyError(f"Another run is writing to {str(folder)!r}.") from None
    try:
        for leftover in folder.glob("results/*/.partial-*"):
            shutil.rmtree(leftover, ignore_errors=True)
        yield
    finally:
        lock.release()


def write_manifest(
    folder: Path, scenario: Scenario, settings: StudySettings, tasks: Sequence[Task]
) -> None:
    versions = {}
    for library in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[library] = metadata.version(library)
    steps = {task.name: task.key for task in tasks}
    manifest = Manifest(settings=settings, versions=versions, steps=steps, scenario=scenario)
    write_atomically(folder / MANIFEST, manifest.model_dump_json(indent=1).encode())


def result_folder(folder: Path, task: Task) -> Path:
    return folder / "results" / f"{task.name}-{task.key}"


def intact_result(folder: Path, task: Task) -> Result | None:
    """The task's result, if it is there and every file is as it was written."""
    with suppress(StudyError, KeyError):
        result = Result(result_folder(folder, task))
        for name in result.checksums:
            result[name]
        return result
    return None


def write_result(folder: Path, task: Task, files: Files) -> None:
    target = result_folder(folder, task)
    partial, displaced = partial_name(target), partial_name(target)
    try:
        partial.mkdir(parents=True)
        checksums = to_json({name: checksum(data) for name, data in files.items()})
        for name, data in {**files, CHECKSUMS: checksums}.items():
            write_atomically(partial / name, data)
        if target.exists():
            target.rename(displaced)
        partial.rename(target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
        shutil.rmtree(displaced, ignore_errors=True)


def thin_result(folder: Path, task: Task, keep: Callable[[str], bool]) -> None:
    """Delete the files that `keep` turns down."""
    result = intact_result(folder, task)
    if result and not all(map(keep, result.keys() - {THINNED})):
        write_result(
            folder, task, {name: result[name] for name in result if keep(name)} | {THINNED: b""}
        )


def keep_newest(parent: Path, count: int) -> None:
    """Bound a cache of results."""
    for old in sorted(parent.iterdir(), key=lambda path: path.stat().st_mtime)[:-count]:
        shutil.rmtree(old, ignore_errors=True)
