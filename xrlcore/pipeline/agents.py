"""Policies from names and from the files of a training step.

A training step holds `checkpoint-STEP.safetensors` files, the last of which is the final agent,
and `curve.json`: a list of {"step", "blocking", ...} points.
"""

from __future__ import annotations

import hashlib
from typing import Any

from xrlcore.pipeline.task import Files, Work
from xrlcore.policies.cost.policy import Mscl
from xrlcore.policies.cost.priced import Priced
from xrlcore.policies.function import FunctionPolicy
from xrlcore.policies.heuristics import Heuristic
from xrlcore.policies.neural import NeuralPolicy
from xrlcore.policies.registry import FIRST_FIT_HEURISTICS
from xrlcore.sim.policy import Policy
from xrlcore.sim.scenario import Scenario
from xrlcore.sim.simulator import Simulator
from xrlcore.sim.traffic import PoissonTraffic


def checkpoint_file(step: int) -> str:
    return f"checkpoint-{step}.safetensors"


def checkpoints(trained: Files) -> list[int]:
    """The steps at which the agent was saved, earliest first."""
    names = (name.removesuffix(".safetensors").partition("checkpoint-") for name in trained)
    return sorted(int(step) for _, found, step in names if found)


def make_policy(name: str, scenario: Scenario, source: Any = None) -> Policy:
    """A heuristic by name; or the agent whose saved bytes, or the function, `source` is."""
    if callable(source):
        return FunctionPolicy(name, scenario, source)
    if source is not None and name.partition("@")[0] == "priced":
        return Priced.from_bytes(source, name, scenario)
    if source is not None:
        return NeuralPolicy.from_bytes(source, name, scenario)
    if name in FIRST_FIT_HEURISTICS:
        return Heuristic(name, scenario)
    if name == "mscl":
        return Mscl(scenario)
    return FunctionPolicy.imported(name, scenario)


def policy_of(work: Work, step: int | None = None, scenario: Scenario | None = None) -> Policy:
    """A task's subject: the final agent, unless `step` names a checkpoint."""
    source = work.task.source
    if trained := work.inputs.get("train"):
        source = trained[checkpoint_file(checkpoints(trained)[-1] if step is None else step)]
    return make_policy(work.task.subject.name, scenario or work.scenario, source)


def fingerprint(policy: Policy) -> str:
    """A digest of what the policy does on fixed traffic, so that an edited one is noticed."""
    traffic = PoissonTraffic(policy.scenario, streams=8, purpose="collect")
    log = Simulator.for_policy(policy, 8).run(policy, traffic.take(traffic.warm_up), features=True)
    digest = hashlib.sha256(log.decisions.tobytes())
    if policy.uses_features:
        last = log.features[:, -100:].reshape(-1, log.features.shape[-1])
        digest.update(policy.probabilities(last, policy.columns.masks(last)).round(6).tobytes())
    return digest.hexdigest()[:16]
