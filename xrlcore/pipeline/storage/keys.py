"""The key under which a step's result is saved."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

from xrlcore.sim.scenario import Scenario


def step_key(
    name: str, scenario: Scenario, options: Mapping[str, Any], needs: Sequence[str]
) -> str:
    """Of "subject/step", its options as JSON values, and the keys of the steps that it needs."""
    inputs = [name, scenario.fingerprint, options, needs]
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:12]
