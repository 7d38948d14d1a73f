"""A user's functions, `Policy` objects and imported agents, as members of a study."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from xrlcore.errors import InputError, describe, quote, unknown
from xrlcore.pipeline.execution.plan import OwnPolicy
from xrlcore.pipeline.methods import TUNED
from xrlcore.pipeline.settings import StudySettings
from xrlcore.pipeline.study import Study, own_subjects
from xrlcore.pipeline.subjects import fingerprint, make_policy
from xrlcore.policies.function import FunctionPolicy
from xrlcore.policies.own_functions import NotNamed, tried
from xrlcore.policies.registry import HEURISTICS, PolicyName, is_registered
from xrlcore.sim.policy import Policy
from xrlcore.sim.scenario import Scenario

Functions = Mapping[str, Callable[..., Any]]


def given_policies(
    scenario: Scenario, functions: Functions, policies: Sequence[str | Policy], study: Study | None
) -> dict[str, Policy]:
    """The caller's functions and objects, by names that nothing else in the study has."""
    for name, function in functions.items():
        if not callable(function):
            raise InputError(f"The policy {quote(name)} should be a function.")
    made: list[Policy] = [
        FunctionPolicy(name, scenario, function) for name, function in functions.items()
    ]
    made += [policy.on(scenario) for policy in policies if not isinstance(policy, str)]
    given: dict[str, Policy] = {}
    for policy in made:
        name = policy.name
        is_taken = is_registered(name) or name in given or (study and name in study.imported())
        if is_taken or not name or PolicyName.parse(name).base != name:
            raise InputError(f"The name {quote(name)} is taken. Give your policy another.")
        given[name] = policy
    return given


def settled(settings: StudySettings, scenario: Scenario, before: Study | None) -> StudySettings:
    """The settings with their recipe, what the variants' functions answer, and imported seeds."""
    imported = before.imported_seeds() if before else {}
    is_same = before is not None and before.scenario.fingerprint == scenario.fingerprint
    has_tuned_agents = before and before.settings.recipe == TUNED and before.subjects("train")
    if not (is_same and has_tuned_agents):  # those are kept, whatever the network
        settings = settings.for_network(len(scenario.topology.nodes))
    elif before and settings.recipe == TUNED:
        settings = settings.replace(is_recipe_open=before.settings.is_recipe_open)
    definitions = {}
    for name, variant in settings.definitions.items():
        if name in imported:
            raise InputError(f"The study has an imported agent {quote(name)}. Rename the variant.")
        try:
            definitions[name] = tried(variant, scenario)
        except NotNamed:
            if not is_same:
                raise
            definitions[name] = variant  # only a step that calls the function needs it
    seeds = {name: imported[name] for name in settings.policies if imported.get(name, (0,)) != (0,)}
    return settings.replace(definitions=definitions, imported_seeds=seeds)


def own_policies(
    scenario: Scenario, settings: StudySettings, study: Study | None, given: Mapping[str, Policy]
) -> dict[str, OwnPolicy]:
    """Every policy in the settings but the heuristics, by the name that selects it."""
    own = {}
    for name in (subject.policy_name for subject in own_subjects(settings)):
        if name in HEURISTICS:
            continue
        if settings.kind_of(name).training:
            raise InputError(f"{quote(name)} is an agent to train: list it under 'variants'.")
        policy = given.get(name) or _named_policy(name, scenario, study)
        try:
            own[name] = OwnPolicy(policy, fingerprint(policy))
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"The policy {quote(name)} failed. {describe(error)}") from error
    return own


def _named_policy(name: str, scenario: Scenario, study: Study | None) -> Policy:
    if study and name in study.imported():
        return study.policy(name, scenario)
    if PolicyName.parse(name).is_function:
        return make_policy(name, scenario)
    if study and name in study.settings.policies:
        raise InputError(
            f"The study's policy {quote(name)} is a Python object, or an imported agent that "
            "is gone. Pass it again to run_study, or leave it out of 'policies'."
        )
    raise unknown("policy", name, [*HEURISTICS, *(study.imported() if study else ())])
