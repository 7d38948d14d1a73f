"""Where shipped files, caches and users' studies live."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path

_PACKAGE = Path(__file__).resolve().parent


def shipped(name: str) -> Path:
    """`artifacts`, `dashboard` or `.streamlit`: inside a wheel, or at the top of a checkout."""
    bundled = _PACKAGE / "_shipped"
    return (bundled if bundled.is_dir() else _PACKAGE.parent) / name


def is_shipped(study: Path) -> bool:
    return study.resolve().is_relative_to(shipped("artifacts").resolve())


def cache_folder() -> Path:
    """Compiled kernels, route tables, found loads and on-demand steps. Safe to delete."""
    return Path(os.environ.get("XRL_CACHE") or user_cache_path("xrlcore"))


def user_studies() -> Path:
    """The folder of the studies that users make in the dashboard."""
    return Path(os.environ.get("XRL_HOME") or user_data_path("xrlcore")) / "studies"


def study_folders() -> dict[str, Path]:
    """Every study that can be opened by name. A shipped name is never shadowed."""
    found: dict[str, Path] = {}
    for root in (shipped("artifacts"), user_studies()):
        for path in sorted(root.glob("*/manifest.json")):
            found.setdefault(path.parent.name, path.parent)
    return found
