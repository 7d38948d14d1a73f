"""A study as one offline page."""

from __future__ import annotations

from xrlcore.pipeline.evidence.figures import Figures
from xrlcore.progress import Progress, part, silent
from xrlcore.report.render import render
from xrlcore.report.sections import ABOUT_ONE, VIEWS
from xrlcore.report.sections.explanations import explanations
from xrlcore.report.sections.parts import Chart, Choices, Section, Table
from xrlcore.text import plural

_WITHOUT_AGENTS = ("Blocking", "Load", "Decisions")


def setting(figures: Figures) -> str:
    """What was simulated, in a line."""
    scenario = figures.scenario
    topology, study = scenario.topology, figures.study
    is_unfinished = study and len(study.finished()) < len(study.manifest.steps)
    return (
        f"{plural(len(topology.nodes), 'node')}, {plural(len(topology.links), 'link')}, "
        f"{plural(scenario.slots, 'slot')} ({scenario.spectrum}), "
        f"{plural(scenario.k, 'route')} a pair, {scenario.load:g} Erlang."
        f"{' The study is unfinished: this is what it has so far.' if is_unfinished else ''}"
    )


def study_sections(figures: Figures) -> list[Section]:
    """Every view of the Compare page. Those about one policy are repeated for each."""
    sections: dict[str, Section] = {}
    has_agents = figures.of("train") or figures.of("fit")
    for name, view in VIEWS.items():
        if has_agents or name in _WITHOUT_AGENTS:
            policies = figures.by_policy(ABOUT_ONE[name]) if name in ABOUT_ONE else ()
            for policy in policies or [Choices.policy]:
                for section in view(figures, Choices(policy=policy)):
                    sections.setdefault(section.title, section)
    return list(sections.values())


def study_page(figures: Figures, progress: Progress = silent) -> str:
    """If the study has not scored them yet, policies are run now."""
    for index, step in enumerate(("score", "loads")):
        figures.add(step, figures.measure(step, figures.lacking(step), part(progress, index, 2)))
    return render(
        "study.html",
        name=figures.study.name if figures.study else figures.scenario.name,
        setting=setting(figures),
        study=figures.study,
        sections=[*study_sections(figures), *explanations(figures)],
        is_chart=lambda found: isinstance(found, Chart),
        is_table=lambda found: isinstance(found, Table),
    )
