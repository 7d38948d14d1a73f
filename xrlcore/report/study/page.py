"""A study as one offline page."""

from __future__ import annotations

from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.settings import OPTIONS
from xrlcore.progress import Progress, part, silent
from xrlcore.report.parts import Section
from xrlcore.report.render import render
from xrlcore.report.study.headlines import losses_sentence
from xrlcore.report.study.sections.shap_plots import shap_plots
from xrlcore.report.study.views import VIEWS, for_every_policy
from xrlcore.text import plural

APPENDIX = "Appendix"
_SECONDS_A_STEP = 10  # that a reader is kept waiting for a slow baseline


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


def measure_what_lacks(measured: Measurements, progress: Progress = silent) -> list[str]:
    """Run the policies that the study has not measured. Returns those that are too slow for it."""
    topics = [topic for view in VIEWS.values() for topic in view.topics]
    steps = [topic.on_the_spot for topic in topics if topic.on_the_spot]
    slow = {
        name: None
        for step in steps
        for name in measured.lacking(step)
        if measured.kind_of(name).is_slow and measured.seconds(step, name) > _SECONDS_A_STEP
    }
    for index, step in enumerate(steps):
        names = [name for name in measured.lacking(step) if name not in slow]
        measured.add(step, measured.measure(step, names, part(progress, index, len(steps))))
    return list(slow)


def chapters(measured: Measurements) -> dict[str, list[Section]]:
    """The Compare page's views by question, then their appendices. Empty ones are left out."""
    found = {view.question: for_every_policy(view.topics, measured) for view in VIEWS.values()}
    found[VIEWS["Features"].question] += shap_plots(measured)
    appendix = [topic for view in VIEWS.values() for topic in view.appendix]
    found[APPENDIX] = for_every_policy(appendix, measured)
    return {title: own for title, own in found.items() if any(one.parts for one in own)}


def study_page(measured: Measurements, progress: Progress = silent) -> str:
    left_out = measure_what_lacks(measured, progress)
    return render(
        "study.html",
        name=measured.study.name if measured.study else measured.scenario.name,
        setting=setting(measured),
        losses=losses_sentence(measured),
        left_out=left_out,
        study=measured.study,
        chapters=chapters(measured),
        appendix=APPENDIX,
        settings={name: getattr(measured.settings, name) for name in OPTIONS},
    )
