"""The built-in scenarios, and scenarios from names, files and overrides."""

from __future__ import annotations

import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from xrlcore.errors import InputError, quote, unknown
from xrlcore.limits import MAX_SETTINGS_BYTES
from xrlcore.locations import study_folders
from xrlcore.network.builtin import DEEPRMSA_DEMANDS, NSFNET, TOPOLOGIES
from xrlcore.sim.scenario import Scenario

_NSFNET_320 = {"topology": "nsfnet", "slots": 320, "spectrum": "shared", "traffic": "deeprmsa"}
_BENCHMARK = {
    "slots": 100,
    "spectrum": "per-direction",
    "traffic": "uniform",
    "truncate_holding": True,
}
PRESETS: dict[str, dict[str, Any]] = {
    "operator": {**_NSFNET_320, "load": 500},
    # The paper states no load. At this one 62.5% of requests are accepted, which its 60% fall
    # in reward implies: a calibration, not a reproduced result.
    "paper": {**_NSFNET_320, "load": 1300},
    "deeprmsa": {**_BENCHMARK, "topology": "nsfnet", "load": 250},
    "deeprmsa-cost239": {**_BENCHMARK, "topology": "cost239", "load": 600},
}


def load_scenario(source: str | Path | Scenario = "operator", /, **overrides: Any) -> Scenario:
    """A scenario from a built-in name or a TOML file, with some keys overridden."""
    if isinstance(source, Scenario):
        values = {key: getattr(source, key) for key in Scenario.model_fields}
    elif source in PRESETS:
        values = {"name": source, **PRESETS[str(source)]}
    else:
        values = _read(Path(source))
    return Scenario.build(**_resolve(values | overrides))


def parse_overrides(pairs: Iterable[str]) -> dict[str, Any]:
    """`KEY=VALUE` texts as settings. A value is TOML, or else plain text."""
    overrides = {}
    for pair in pairs:
        key, equals, text = (part.strip() for part in pair.partition("="))
        if not equals:
            raise InputError(f"An override is KEY=VALUE; got {quote(pair)}.")
        try:
            overrides[key] = tomllib.loads(f"value = {text}")["value"]
        except (ValueError, RecursionError):
            overrides[key] = text
    return overrides


def _read(path: Path) -> dict[str, Any]:
    if not path.exists():
        raise unknown("scenario", str(path), PRESETS | study_folders())
    try:
        if path.stat().st_size > MAX_SETTINGS_BYTES:
            raise ValueError(f"it is larger than {MAX_SETTINGS_BYTES // 2**20} MB")
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"Cannot read the scenario {str(path)!r}: {error}.") from None
    # Files named in a scenario lie beside it, wherever the command is run.
    for key, value in values.items():
        if key != "name" and isinstance(value, str) and (path.parent / value).is_file():
            values[key] = str(path.parent / value)
    return {"name": path.stem, **values}


def _resolve(values: Mapping[str, Any]) -> dict[str, Any]:
    """Replace names and file names by the data that they stand for."""
    resolved = dict(values)
    if isinstance(resolved.get("topology"), str) and resolved["topology"] in TOPOLOGIES:
        resolved["topology"] = TOPOLOGIES[resolved["topology"]]
    if resolved.get("traffic") == "uniform":
        resolved["traffic"] = None
    if resolved.get("traffic") == "deeprmsa" and resolved.get("topology") == NSFNET:
        resolved["traffic"] = DEEPRMSA_DEMANDS
    return resolved
