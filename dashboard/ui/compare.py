"""The Compare page's choices, and how it lays out a study's sections."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from ui import background, show, state
from ui.surrogate import choose_target
from xrlcore.attribution.choices import FAMILIES
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.steps.step import Step
from xrlcore.pipeline.steps.table import EXPLAIN, FIT, LOADS, RULES, SCORE
from xrlcore.policies.registry import first_fit_heuristics
from xrlcore.report.parts import Section
from xrlcore.report.sections import ABOUT_ONE
from xrlcore.report.sections.parts import Choices
from xrlcore.serving import Served
from xrlcore.text import escape_markdown, some

_MEASURABLE: dict[str, Step[Any]] = {"Blocking": SCORE, "Decisions": SCORE, "Load": LOADS}


def choose(view: str, measured: Measurements, policy: str) -> Choices:
    """Offer the choices that this view heeds, if the study has anything to choose from."""
    choices, picked = Choices(policy=policy), dict[str, Any]()
    with st.container(horizontal=True):
        if view in ABOUT_ONE and (names := list(measured.by_policy(ABOUT_ONE[view]))):
            first = names.index(choices.policy_among(names))
            picked["policy"] = st.selectbox("Policy", names, first, key="compare_policy", width=170)
        if view in ("Fidelity", "Importance", "Seeds", "Tests") and measured.of(FIT):
            picked["target"] = choose_target()
        if view in ("Importance", "Seeds") and measured.of(EXPLAIN):
            first = list(FAMILIES).index(replace(choices, **picked).family_in(measured))
            picked["family"] = st.selectbox(
                "Surrogate",
                list(FAMILIES),
                first,
                FAMILIES.__getitem__,
                key="compare_family",
                help="One family for all agents, because families share out credit differently.",
                width=170,
            )
        if view == "Rules" and measured.of(RULES):
            counts = measured.settings.rule_counts
            first = counts.index(choices.rules) if choices.rules in counts else 0
            picked["rules"] = st.selectbox("At most", counts, first, "{} rules".format, width=130)
    return replace(choices, **picked)


def fill_in(view: str, measured: Measurements) -> bool:
    """Simulate whom the study lacks, in the background. False while there is nothing to show."""
    if not (step := _MEASURABLE.get(view)):
        return True
    lacking = measured.lacking(step, Served.current().policies)
    # The quick heuristics go together. Any other policy may be slow, or fail, on its own.
    quick = [name for name in lacking if name in first_fit_heuristics()]
    for names in filter(None, [quick, *([name] for name in lacking if name not in quick)]):
        key = "compare", step.name, measured.identity, *names
        label = f"Simulating {some(names)}"
        measured.add(
            step, background.later(key, label, partial(measured.measure, step, names)) or {}
        )
    return bool(measured.of(step))


def show_sections(sections: list[Section]) -> None:
    for index, section in enumerate(sections):
        if index:
            st.markdown(f"#### {escape_markdown(section.title)}", anchors=False)
        if not section.parts:
            st.info(escape_markdown(section.answer))
            if not index and not state.view_only():
                page, icon = "app_pages/studies.py", ":material/science:"
                st.page_link(page, label="Open Studies", icon=icon, query_params=state.link_query())
            continue
        st.markdown(f"{'' if index else '##### '}{escape_markdown(section.answer)}", anchors=False)
        for part in section.parts:
            show.part(part)
