"""The policies that a study is about, from their records and from the files of a training step.

A training step holds `checkpoint-STEP.safetensors` files, the last of which is the final agent.
"""

from __future__ import annotations

import hashlib

from xrlcore.pipeline.task import Files, Work, resolved
from xrlcore.policies.own_code import define
from xrlcore.policies.registry import PolicyKind, kind_of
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


def make_policy(name: str, scenario: Scenario, saved: bytes | None = None) -> Policy:
    """A heuristic or a `module:function` by name, or the agent whose bytes are `saved`."""
    return _build(kind_of(name), name, scenario, saved)


def _build(kind: PolicyKind, name: str, scenario: Scenario, saved: bytes | None) -> Policy:
    build = resolved(kind.build)
    return build(name, scenario) if saved is None else build(saved, name, scenario)


def policy_of(work: Work, step: int | None = None) -> Policy:
    """A task's subject: the final agent, unless `step` names a checkpoint."""
    task, saved = work.task, None
    if task.policy:
        return task.policy
    if task.kind.variant:  # whoever started the study named its code
        define(task.kind.variant)
    if trained := work.inputs.get("train"):
        saved = trained[checkpoint_file(checkpoints(trained)[-1] if step is None else step)]
    return _build(task.kind, task.subject.name, task.scenario, saved)


def fingerprint(policy: Policy) -> str:
    """A digest of what the policy does on fixed traffic, so that an edited one is noticed."""
    traffic = PoissonTraffic(policy.scenario, streams=8, purpose="collect")
    log = Simulator.for_policy(policy, 8).run(policy, traffic.take(traffic.warm_up), features=True)
    digest = hashlib.sha256(log.decisions.tobytes())
    if policy.uses_features:
        last = log.features[:, -100:].reshape(-1, log.features.shape[-1])
        digest.update(policy.probabilities(last, policy.columns.masks(last)).round(6).tobytes())
    return digest.hexdigest()[:16]
