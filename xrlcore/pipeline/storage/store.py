"""Writing to a study folder. Whenever a writer stops, the folder opens and can be resumed."""

from __future__ import annotations

import itertools
import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path

from filelock import FileLock, Timeout

from xrlcore.errors import StudyError
from xrlcore.files import partial_name, replacing, write_atomically
from xrlcore.locations import study_folders, user_studies
from xrlcore.network.readers import NAMES
from xrlcore.pipeline.settings import StudySettings
from xrlcore.pipeline.storage.manifest import MANIFEST, Manifest, checksum
from xrlcore.pipeline.study import CHECKSUMS, EARLIER, Result, Study, owner_of
from xrlcore.pipeline.task import Files, Task, to_json
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.presets import PRESETS
from xrlcore.sim.scenario import Scenario
from xrlcore.text import clean_name

THINNED = "thinned"
"""A file that marks a result from which `lean` deleted something."""

_PARTIAL = ".partial-" + "[0-9a-f]" * 12  # what `partial_name` makes, and no file of the user's
_LIBRARIES = (
    *("xrlcore", "numpy", "numba", "scipy", "torch", "stable-baselines3", "sb3-contrib", "cmaes"),
    *("scikit-learn", "xgboost", "xgboost-cpu", "lightgbm", "shap"),
)


def free_study_folder(name: str) -> Path:
    """A place among the user's studies, with a name that no study or scenario has.

    The folder's name is the one that pages show, so it keeps its accents, capitals and spaces.
    """
    stem = re.sub(r"[^\w -]+", "-", clean_name(name))[:40].strip(" -") or "study"
    taken = {one.casefold() for one in (*PRESETS, *NAMES, *study_folders())}
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    folders = (user_studies() / one for one in names if one.casefold() not in taken)
    return next(folder for folder in folders if not os.path.lexists(folder))


def new_study_folder(name: str) -> Path:
    """Make a free folder. Callers who ask for one name at once get one each."""
    user_studies().mkdir(parents=True, exist_ok=True)
    while True:
        with suppress(FileExistsError):
            (folder := free_study_folder(name)).mkdir()
            return folder


def create_study(
    folder: Path,
    scenario: Scenario,
    settings: StudySettings | None = None,
    source: Study | None = None,
) -> Study:
    """A study with no results yet. Heuristics run on it at once.

    It takes over the traces and imported agents of `source`, if at most the load differs.
    """
    with locked(folder):
        if (folder / MANIFEST).exists():
            raise StudyError(f"{str(folder)!r} already holds a study.")
        if source and source.scenario.replace(load=scenario.load) == scenario:
            for path in (*source.imported().values(), *source.traces()):
                if not (target := folder / path.parent.name / path.name).exists():
                    with replacing(target) as partial:
                        shutil.copyfile(path, partial)
        write_manifest(folder, scenario, settings or StudySettings(), ())
    return Study(folder)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Be the folder's only writer. The system drops the lock if the process dies."""
    if owner_of(folder):
        raise StudyError(
            f"{str(folder)!r} is a record of earlier settings. Write to another folder."
        )
    if folder.is_file():
        raise StudyError(f"{str(folder)!r} is a file. A study needs a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".xrl-lock")
    try:
        lock.acquire(timeout=1)
    except Timeout:
        raise StudyError(f"Another run is writing to {str(folder)!r}.") from None
    try:
        for leftover in folder.glob(f"results/*/{_PARTIAL}"):
            shutil.rmtree(leftover, ignore_errors=True)
        for leftover in (*folder.glob(_PARTIAL), *folder.glob(f"results/*/*/{_PARTIAL}")):
            leftover.unlink()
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
    manifest = Manifest(
        settings=settings,
        versions=versions,
        features=FeatureTable(scenario.k, settings.extra_columns).names,
        steps=steps,
        scenario=scenario,
    )
    write_atomically(folder / MANIFEST, manifest.to_bytes())


def keep_earlier(folder: Path) -> Path:
    """Copy the manifest to `earlier/N`, where it opens as a study. Results stay where they are."""
    manifest = (folder / MANIFEST).read_bytes()
    copies = (folder / EARLIER / str(number) / MANIFEST for number in itertools.count(1))
    copy = next(path for path in copies if not path.exists() or path.read_bytes() == manifest)
    write_atomically(copy, manifest)
    return copy.parent


def result_folder(folder: Path, task: Task) -> Path:
    return folder / "results" / f"{task.name}-{task.key}"


def verified(folder: Path) -> Result:
    """The result in this folder. Raises `StudyError` unless every file is as it was written."""
    result = Result(folder)
    for name in result:
        result[name]
    return result


def intact_result(folder: Path, task: Task) -> Result | None:
    with suppress(StudyError):
        return verified(result_folder(folder, task))
    return None


def write_result(folder: Path, task: Task, files: Files) -> None:
    target = result_folder(folder, task)
    partial = partial_name(target)
    try:
        partial.mkdir(parents=True)
        checksums = to_json({name: checksum(data) for name, data in files.items()})
        for name, data in {**files, CHECKSUMS: checksums}.items():
            write_atomically(partial / name, data)
        remove_result(folder, task)
        partial.rename(target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def remove_result(folder: Path, task: Task) -> None:
    if (target := result_folder(folder, task)).exists():
        shutil.rmtree(target.rename(partial_name(target)), ignore_errors=True)


def thin_result(folder: Path, task: Task, keep: Callable[[str], bool]) -> None:
    """Delete the files that `keep` turns down."""
    result = intact_result(folder, task)
    if result is None:
        return
    kept = {name: crc for name, crc in result.checksums.items() if name == THINNED or keep(name)}
    if len(kept) < len(result):  # the list goes first, so that the result is whole at any moment
        kept[THINNED] = checksum(b"")
        write_atomically(result.folder / THINNED, b"")
        write_atomically(result.folder / CHECKSUMS, to_json(kept))
    if THINNED in kept:
        for path in result.folder.iterdir():
            if path.name not in (*kept, CHECKSUMS):
                path.unlink()
