"""A study as one offline page."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.steps.step import Step
from xrlcore.pipeline.steps.table import (
    FIT,
    LOADS,
    SCORE,
    STEPS,
    TRAIN,
)
from xrlcore.progress import Progress, part, silent
from xrlcore.report.parts import Section, Table
from xrlcore.report.render import render
from xrlcore.report.sections import ABOUT_ONE, VIEWS
from xrlcore.report.sections.explanations import explanations
from xrlcore.report.sections.parts import Choices
from xrlcore.text import plural

_ON_THE_SPOT: tuple[Step[Any], ...] = SCORE, LOADS
_WITHOUT_AGENTS = ("Blocking", "Load", "Decisions")


def setting(measured: Measurements) -> str:
    """What was simulated, in a line."""
    scenario = measured.scenario
    topology, study = scenario.topology, measured.study
    is_unfinished = study and len(study.finished()) < len(study.manifest.steps)
    return (
        f"{plural(len(topology.nodes), 'node')}, {plural(len(topology.links), 'link')}, "
        f"{plural(scenario.slots, 'slot')} ({scenario.spectrum}), "
        f"{plural(scenario.k, 'route')} a pair, {scenario.load:g} Erlang."
        f"{' The study is unfinished: this is what it has so far.' if is_unfinished else ''}"
    )


def study_sections(measured: Measurements) -> list[Section]:
    """Every view of the Compare page. Those about one policy are repeated for each."""
    sections: dict[str, Section] = {}
    has_agents = bool(measured.of(TRAIN)) or bool(measured.of(FIT))
    for name, view in VIEWS.items():
        if has_agents or name in _WITHOUT_AGENTS:
            policies = measured.by_policy(ABOUT_ONE[name]) if name in ABOUT_ONE else ()
            for policy in policies or [Choices.policy]:
                for section in view(measured, Choices(policy=policy)):
                    sections.setdefault(section.title, section)
    return [*sections.values(), *_other_steps(measured)]


def _other_steps(measured: Measurements) -> Iterator[Section]:
    """A table for each step that has no view of its own."""
    for step in STEPS:
        if step.columns and (results := measured.of(step)):
            rows = [
                {"Policy": subject.policy_name, **step.columns(result)}
                for subject, result in results.items()
            ]
            title = step.name.replace("_", " ").capitalize()
            yield Section(title, step.description, [Table(step.name, rows, "")])


def study_page(measured: Measurements, progress: Progress = silent) -> str:
    """If the study has not scored them yet, policies are run now."""
    for index, step in enumerate(_ON_THE_SPOT):
        measured.add(step, measured.measure(step, measured.lacking(step), part(progress, index, 2)))
    return render(
        "study.html",
        name=measured.study.name if measured.study else measured.scenario.name,
        setting=setting(measured),
        study=measured.study,
        sections=[*study_sections(measured), *explanations(measured)],
    )
