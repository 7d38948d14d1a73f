"""The studies, scenarios and traces that runs name, kept open until their files change."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from xrlcore.errors import InputError
from xrlcore.inputs.sources import is_file
from xrlcore.locations import shipped
from xrlcore.pipeline.storage.locate import as_argument, find_study
from xrlcore.pipeline.storage.manifest import MANIFEST
from xrlcore.pipeline.study import Study
from xrlcore.sim.presets import PRESETS, load_scenario, named_files, parse_overrides
from xrlcore.sim.scenario import Scenario

if TYPE_CHECKING:
    from xrlcore.sim.traces import Trace


def modified(path: str | Path) -> int:
    return Path(path).stat().st_mtime_ns if is_file(Path(path)) else 0


@lru_cache(maxsize=32)
def files_named_in(source: str | None, overrides: tuple[str, ...], stamp: int) -> list[Path]:
    return named_files(source, parse_overrides(overrides))


def own_study(scenario: str) -> Path | None:
    is_scenario_file = scenario not in PRESETS and is_file(Path(scenario))
    folder = None if is_scenario_file else find_study(scenario)
    if folder and scenario in PRESETS and folder != shipped("artifacts") / scenario:
        raise InputError(
            f"The name {scenario!r} is ambiguous: it is a built-in scenario, and a study. Write "
            f"{as_argument(folder)!r} for the study, or rename it."
        )
    return folder


def open_study(folder: str | Path) -> Study:
    return _cached_study(Path(folder), modified(Path(folder) / MANIFEST))


@lru_cache(maxsize=16)
def _cached_study(folder: Path, stamp: int) -> Study:
    return Study(folder)


@lru_cache(maxsize=32)
def open_scenario(source: str | Scenario, overrides: tuple[str, ...], stamp: object) -> Scenario:
    if isinstance(source, str) and source not in PRESETS and (folder := own_study(source)):
        source = open_study(folder).scenario
    return load_scenario(source, **parse_overrides(overrides))


def open_trace(path: str, scenario: Scenario) -> Trace:
    return _cached_trace(path, scenario, modified(path))


@lru_cache(maxsize=2)
def _cached_trace(path: str, scenario: Scenario, stamp: int) -> Trace:
    from xrlcore.sim.traces import read_trace

    return read_trace(Path(path), scenario.topology)
