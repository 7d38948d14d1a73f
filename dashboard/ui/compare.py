"""The Compare page's choices, and how it lays out a study's sections."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from ui import background, fields, show, state
from ui.explain.method import choose_target, use_surrogate
from xrlcore.attribution.choices import FAMILIES
from xrlcore.pipeline.evidence.importance import fitted_families, has_own_values, usual_family
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.steps.step import Step
from xrlcore.pipeline.steps.table import EXPLAIN, FIT, RULES
from xrlcore.policies.registry import first_fit_heuristics
from xrlcore.report.parts import Section
from xrlcore.report.study.choices import Choices
from xrlcore.report.study.views import Topic
from xrlcore.serving import Served
from xrlcore.text import escape_markdown, some


def choose(
    topics: list[Topic], measured: Measurements, choices: Choices, offered: Sequence[Topic] = ()
) -> Choices:
    """Add the choices that these topics heed, less those of the topics already `offered`."""
    heeded = {name for topic in topics for name in topic.heeds}
    heeded -= {name for topic in offered for name in topic.heeds}
    steps = [topic.about_one for topic in topics if topic.about_one]
    with st.container(horizontal=True):
        if steps and (names := list(measured.by_policy(steps[0]))):
            policy = fields.select("Policy", "agent", names, choices.policy_among(names), width=170)
            choices = replace(choices, policy=policy)
        if "source" in heeded and has_own_values(measured):
            if use_surrogate():
                choices = replace(choices, family=usual_family(measured, choices.target))
            else:
                heeded -= {"target", "family"}
        if "target" in heeded and measured.of(FIT):
            choices = replace(choices, target=choose_target())
        if "family" in heeded and measured.of(EXPLAIN):
            family = fields.select(
                "Surrogate",
                "family",
                fitted_families(measured, choices.target),
                usual_family(measured, choices.target),
                format_func=FAMILIES.__getitem__,
                help="One family for all agents, because families share out credit differently.",
                width=170,
            )
            choices = replace(choices, family=family)
        if "rules" in heeded and measured.of(RULES):
            counts = measured.settings.rule_counts
            usual = choices.rules if choices.rules in counts else None
            label = "{} rules".format
            most = fields.select("At most", "rules", counts, usual, format_func=label, width=130)
            choices = replace(choices, rules=most)
    return choices


def fill_in(step: Step[Any], measured: Measurements) -> bool:
    """Run the policies that lack the step, in the background. False until any has a result."""
    lacking = measured.lacking(step, Served.current().policies)
    # The quick heuristics go together. Any other policy may be slow, or fail, on its own.
    quick = [name for name in lacking if name in first_fit_heuristics()]
    for names in filter(None, [quick, *([name] for name in lacking if name not in quick)]):
        key = "compare", step.name, measured.identity, *names
        measure = partial(measured.measure, step, names)
        measured.add(step, background.later(key, f"Simulating {some(names)}", measure) or {})
    return bool(measured.of(step))


def ready(topics: list[Topic], measured: Measurements) -> list[Topic]:
    return [one for one in topics if not one.on_the_spot or fill_in(one.on_the_spot, measured)]


def show_sections(sections: list[Section], lead: bool = True) -> None:
    """With `lead`, the first answer stands as the page's headline."""
    for index, section in enumerate(sections, 0 if lead else 1):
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
