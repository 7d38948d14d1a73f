"""Explainable reinforcement learning for elastic optical networks.

The names below are imported on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xrlcore.assessment.api import assess as assess
    from xrlcore.assessment.api import plan as plan
    from xrlcore.diagnosis.diagnosis import Diagnosis as Diagnosis
    from xrlcore.errors import InputError as InputError
    from xrlcore.network.readers import read_topology as read_topology
    from xrlcore.pipeline.evidence.records import study_results as study_results
    from xrlcore.pipeline.execution.run_study import run_study as run_study
    from xrlcore.pipeline.own_data.imports import import_agent as import_agent
    from xrlcore.pipeline.run_explanations import explanations as explanations
    from xrlcore.pipeline.runs import Run as Run
    from xrlcore.pipeline.settings import StudySettings as StudySettings
    from xrlcore.pipeline.steps.step import Step as Step
    from xrlcore.pipeline.steps.table import register_step as register_step
    from xrlcore.pipeline.study import Study as Study
    from xrlcore.policies.function import FunctionPolicy as FunctionPolicy
    from xrlcore.policies.heuristics import Heuristic as Heuristic
    from xrlcore.policies.own_code import define as define
    from xrlcore.policies.registry import PolicyKind as PolicyKind
    from xrlcore.policies.registry import register_policy as register_policy
    from xrlcore.policies.registry import register_variant as register_variant
    from xrlcore.policies.variants import Variant as Variant
    from xrlcore.sim.evaluate import evaluate as evaluate
    from xrlcore.sim.interventions import Intervention as Intervention
    from xrlcore.sim.policy import Policy as Policy
    from xrlcore.sim.presets import load_scenario as load_scenario
    from xrlcore.sim.scenario import Scenario as Scenario

_MODULES = {
    "Diagnosis": "diagnosis.diagnosis",
    "FunctionPolicy": "policies.function",
    "Heuristic": "policies.heuristics",
    "InputError": "errors",
    "Intervention": "sim.interventions",
    "Policy": "sim.policy",
    "PolicyKind": "policies.registry",
    "Run": "pipeline.runs",
    "Scenario": "sim.scenario",
    "Step": "pipeline.steps.step",
    "Study": "pipeline.study",
    "StudySettings": "pipeline.settings",
    "Variant": "policies.variants",
    "define": "policies.own_code",
    "import_agent": "pipeline.own_data.imports",
    "assess": "assessment.api",
    "evaluate": "sim.evaluate",
    "explanations": "pipeline.run_explanations",
    "load_scenario": "sim.presets",
    "plan": "assessment.api",
    "read_topology": "network.readers",
    "register_policy": "policies.registry",
    "register_step": "pipeline.steps.table",
    "register_variant": "policies.registry",
    "run_study": "pipeline.execution.run_study",
    "study_results": "pipeline.evidence.records",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'xrlcore' has no attribute {name!r}")
    return getattr(import_module(f"xrlcore.{_MODULES[name]}"), name)
