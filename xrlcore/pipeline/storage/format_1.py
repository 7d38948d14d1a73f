"""Studies of format 1, whose manifests record neither methods nor a checksum.

`format_1.json` holds the settings that all of them were made with. It never changes.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from importlib import resources
from typing import Any

from xrlcore.pipeline.storage.keys import step_key
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.scenario import Scenario

_METHODS = json.loads((resources.files(__package__) / "format_1.json").read_bytes())


def upgraded(content: Mapping[str, Any]) -> dict[str, Any]:
    """A manifest's JSON, with what format 1 took for granted spelt out."""
    features = FeatureTable(content["scenario"]["k"]).names
    return {**content, "settings": _METHODS | content["settings"], "features": features}


def is_implied(option: object) -> bool:
    """Whether format 1 took this option for granted. Its keys stay valid if it is left out."""
    return option in (*_METHODS.values(), *_METHODS["definitions"].values())


def keys_match(steps: Mapping[str, str], scenario: Scenario, settings: Mapping[str, Any]) -> bool:
    """Whether the steps' keys were made from this scenario and these settings."""
    expected: dict[str, tuple[dict[str, int], list[str]]] = {}  # options, and the keys needed
    expected["ksp-ff/score"] = {"requests": settings["requests"]}, []
    for variant in settings["variants"]:
        budget = "search_requests" if variant == "priced" else "steps"
        expected[f"{variant}-0/train"] = {"seed": 0, budget: settings[budget]}, []
        if variant != "priced":
            train, collect, fit = (
                steps.get(f"{variant}-0/{step}", "") for step in ("train", "collect", "fit")
            )
            expected[f"{variant}-0/collect"] = {"rows": settings["rows"]}, [train]
            expected[f"{variant}-0/explain"] = {"rows": settings["explained_rows"]}, [collect, fit]
    return all(
        steps.get(name) == step_key(name, scenario, options, needs)
        for name, (options, needs) in expected.items()
    )
