"""A study folder: `manifest.json`, and a folder of files for each finished step.

A step's folder is named after a key of everything that it depends on, and appears by one rename.
So a result is whole or absent, and a result of other settings is never mistaken for this one's.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from safetensors import SafetensorError

from xrlcore.errors import InputError, StudyError, check_type, unknown
from xrlcore.locations import study_folders
from xrlcore.pipeline.settings import StudySettings
from xrlcore.pipeline.storage.locate import find_study
from xrlcore.pipeline.storage.manifest import MANIFEST, checksum, read_manifest
from xrlcore.pipeline.task import Subject
from xrlcore.policies.registry import HEURISTICS, PolicyName
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.scenario import Scenario

if TYPE_CHECKING:
    from xrlcore.pipeline.steps.step import Step
    from xrlcore.sim.policy import Policy

R = TypeVar("R")

CHECKSUMS = "checksums.json"
EARLIER = "earlier"


class Result(Mapping[str, bytes]):
    """The files of one finished step, read on demand and checked against their checksums."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with reading(folder / CHECKSUMS):
            self.checksums: dict[str, str] = dict(json.loads((folder / CHECKSUMS).read_bytes()))
            if not self.checksums or any(Path(name).name != name for name in self.checksums):
                raise ValueError("it does not list the step's files")

    def __getitem__(self, name: str) -> bytes:
        if name not in self:
            raise KeyError(name)
        with reading(self.folder / name):
            data = (self.folder / name).read_bytes()
            if checksum(data) != self.checksums[name]:
                raise ValueError("it has changed since it was written")
        return data

    def __contains__(self, name: object) -> bool:
        # Also if it has gone missing: or an early checkpoint would pass for the final agent.
        return name in self.checksums

    def __iter__(self) -> Iterator[str]:
        return iter(self.checksums)

    def __len__(self) -> int:
        return len(self.checksums)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn any failure to read a study's file into a message that names it."""
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, RecursionError, SafetensorError) as error:
        cause = "it is missing" if isinstance(error, KeyError | FileNotFoundError) else error
        cure = "Running the study again rebuilds damaged steps."
        if path.parent.name == "imported":
            cure = "Delete that file, and import the agent again."
        raise StudyError(
            f"The study is damaged: cannot read {str(path)!r} ({cause}). {cure}"
        ) from None


class Study:
    """A read-only view of a study, finished or not."""

    def __init__(self, where: str | Path) -> None:
        """Open a study by its folder, or by the name of a shipped or saved one."""
        check_type("study", where, str | PathLike, "a study's name or folder")
        folder = find_study(where)
        if folder is None:
            raise unknown("study", str(where), study_folders())
        self.folder, self.name = folder, folder.resolve().name
        self.manifest = read_manifest(folder / MANIFEST)
        self.scenario, self.settings = self.manifest.scenario, self.manifest.settings
        self.columns = FeatureTable.named(self.manifest.features)
        self._home = owner_of(folder) or folder  # where its results and imported agents are

    def __repr__(self) -> str:
        return f"Study({str(self.folder)!r})"

    def _repr_html_(self) -> str:
        from xrlcore.report.notebook import study_html

        return study_html(self)

    def result(self, subject: Subject, step: str) -> Result | None:
        """None until that step has finished under the study's present settings."""
        folder = self._folder_of(f"{subject.folder}/{step}")
        return Result(folder) if folder else None

    def read(self, step: Step[R]) -> dict[Subject, R]:
        """A step's typed result, for each subject that has finished it."""
        found = {}
        for subject in subjects_of(self.settings):
            if result := self.result(subject, step.name):
                with reading(result.folder / step.result_file):
                    found[subject] = step.read(result)
        return found

    def finished(self) -> dict[str, Path]:
        """The folder of each finished step, by "subject/step"."""
        return {name: folder for name in self.manifest.steps if (folder := self._folder_of(name))}

    def _folder_of(self, name: str) -> Path | None:
        key = self.manifest.steps.get(name)
        folder = self._home / "results" / f"{name}-{key}"
        is_plain = key and re.fullmatch(r"[\w-]+/[\w-]+", name + key)  # so it stays in the study
        return folder if is_plain and folder.is_dir() else None

    def subjects(self, step: str) -> list[Subject]:
        """Agents, the user's own policies and heuristics for which a step has finished."""
        return [
            one for one in subjects_of(self.settings) if self._folder_of(f"{one.folder}/{step}")
        ]

    def imported(self) -> dict[str, Path]:
        """Agents trained elsewhere, by name. Further seeds of one go by NAME@SEED."""
        return {path.stem: path for path in sorted(self._home.glob("imported/*.safetensors"))}

    def traces(self) -> list[Path]:
        return sorted(self.folder.glob("traces/[!.]*"))

    def imported_seeds(self) -> dict[str, tuple[int, ...]]:
        seeds: dict[str, list[int]] = {}
        for base, seed, _ in map(PolicyName.parse, self.imported()):
            seeds.setdefault(base, []).append(seed or 0)
        return {name: tuple(sorted(found)) for name, found in seeds.items()}

    def agent_names(self) -> list[str]:
        """Each trained variant once, then the imported agents."""
        return [
            *dict.fromkeys(subject.name for subject in self.subjects("train")),
            *(str(PolicyName(name, seeds[0])) for name, seeds in self.imported_seeds().items()),
        ]

    def checkpoints(self, subject: Subject) -> list[int]:
        from xrlcore.pipeline.subjects import checkpoints

        return checkpoints(self.result(subject, "train") or {})

    def locate(self, name: str) -> tuple[Subject, int | None]:
        """The subject that `masked`, `masked@SEED` or `masked@SEED:STEP` names, and the step.

        The step is None for a final agent, and for a policy that is not trained.
        """
        variant, seed, step = PolicyName.parse(name)
        if variant in self.imported_seeds() and step is None:
            has_seeds = seed or variant in self.settings.imported_seeds
            return Subject(variant, seed or 0) if has_seeds else Subject(variant), None
        if not self.settings.kind_of(variant).training:
            return Subject(name), None
        subject = Subject(variant, seed or 0)
        steps = self.checkpoints(subject)
        if not steps:
            trained = [subject.policy_name for subject in self.subjects("train")]
            raise unknown("policy", name, [*trained, *self.imported(), *HEURISTICS])
        if step is not None and step not in steps:
            known = (str(PolicyName(variant, seed, at)) for at in steps)
            raise unknown("checkpoint", name, known)
        return subject, None if step == steps[-1] else step

    def policy(self, name: str, scenario: Scenario | None = None) -> Policy:
        """One of the study's agents, on its own scenario or on a variation of it."""
        from xrlcore.pipeline.subjects import checkpoint_file, make_policy

        scenario = scenario or self.scenario
        subject, step = self.locate(name)
        if trained := self.result(subject, "train"):
            step = self.checkpoints(subject)[-1] if step is None else step
            path = trained.folder / checkpoint_file(step)
            data = trained[path.name]
        elif subject.policy_name in self.imported():
            path = self.imported()[subject.policy_name]
            data = path.read_bytes()
        else:
            raise unknown("policy", name, [*self.agent_names(), *HEURISTICS])
        ours, theirs = self.scenario.topology, scenario.topology
        if (len(ours.nodes), ours.link_between) != (len(theirs.nodes), theirs.link_between):
            raise InputError(f"The agent {name!r} was trained on another 'topology'.")
        with reading(path):
            policy = make_policy(name, scenario, data)
        policy.trained_on = self.scenario
        return policy


def subjects_of(settings: StudySettings) -> list[Subject]:
    """Everyone that a study is about. The priced agent's search is long, so it has one seed."""
    agents = [
        Subject(variant, seed)
        for variant in settings.variants
        for seed in range(settings.seeds if variant in settings.definitions else 1)
    ]
    return list(dict.fromkeys([*agents, *own_subjects(settings), *map(Subject, HEURISTICS)]))


def own_subjects(settings: StudySettings) -> list[Subject]:
    """Those in `policies`. An imported agent with several seeds is one subject for each."""
    seeds: Mapping[str, tuple[int | None, ...]] = settings.imported_seeds
    return [Subject(name, seed) for name in settings.policies for seed in seeds.get(name, [None])]


def owner_of(folder: Path) -> Path | None:
    """For `STUDY/earlier/N`, which is only a manifest, the study whose results it names."""
    parent = folder.resolve().parent
    return parent.parent if parent.name == EARLIER and (parent.parent / MANIFEST).exists() else None
