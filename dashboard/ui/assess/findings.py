"""An assessment's findings as they arrive, and the evidence behind one of them."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ui import show, state
from ui.background import later
from xrlcore.assessment import text
from xrlcore.assessment.assessment import FIRST_STAGE, STAGES, Assessment, begin
from xrlcore.assessment.findings import Finding, findings
from xrlcore.assessment.stored import runner_of
from xrlcore.pipeline.runs import Run
from xrlcore.report.assessment.questions import assessment_page, section
from xrlcore.report.parts import Drawing, Part, Section
from xrlcore.serving import Place
from xrlcore.text import escape_markdown

_BADGES = {
    True: ":green-badge[:material/check: {}]",
    False: ":red-badge[:material/close: {}]",
    None: ":gray-badge[:material/question_mark: {}]",
}


def job_key(run: Run) -> Hashable:
    """A run has a new replay whenever one of its files has changed."""
    return run.replay(), *run.policy_names()


def show_assessment(
    run: Run, against: str | None, target: float, name: str | None, bar: DeltaGenerator
) -> None:
    """The finding with this `name`, or else all."""
    body = st.container(gap="xsmall")  # so that the progress stands below what has arrived
    assessment = _so_far(run, against)
    if assessment is None:
        return
    if assessment.is_finished:
        page = partial(assessment_page, run, assessment, target)
        about = "The findings and their pictures, as one offline page."
        with bar:
            show.page_download("Download", page, "assessment.html", about)
    with body:
        for finding in findings(assessment, target):
            if name in (None, finding.name):
                _show_finding(run, finding, text.sentence(assessment, finding, target))
            if name == finding.name:
                _show_evidence(section(assessment, finding, target))
        st.caption(escape_markdown(f"{text.setting(run)} {text.method(assessment)}"))


def side_by_side(parts: Sequence[Part]) -> None:
    for column, part in zip(st.columns(len(parts), gap="medium"), parts, strict=True):
        with column:
            show.part(part)


def _show_evidence(found: Section) -> None:
    side_by_side([part for part in found.parts if isinstance(part, Drawing)])
    for part in found.parts:
        if not isinstance(part, Drawing):
            show.part(part)


def _so_far(run: Run, against: str | None) -> Assessment | None:
    key = "assess", job_key(run), against
    assessment = later(
        key,
        FIRST_STAGE,
        lambda progress: begin(runner_of(run, against), run.policy, against, None, progress),
    )
    for label, stage in STAGES.items():
        further = assessment and later((key, label), label, partial(stage, assessment))
        if further is None:
            break
        assessment = further
    return assessment


def _show_finding(run: Run, finding: Finding, sentence: str) -> None:
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", border=True):
        st.markdown(_BADGES[finding.passed].format(text.VERDICTS[finding.passed]), width=100)
        st.markdown(f"**{text.QUESTIONS[finding.name].title}**", width=160)
        st.markdown(escape_markdown(sentence), width="stretch")
        st.page_link(
            "app_pages/why.py",
            label="See a decision",
            icon=":material/troubleshoot:",
            query_params=state.link_query(Place(finding.condition.run(run), finding.request)),
        )
