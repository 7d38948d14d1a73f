"""The first screen: the verdict, the blame, the picture, what was in the way, and remedies."""

from __future__ import annotations

from typing import Any

import streamlit as st

from ui import changes, fields, show, state
from ui.verdict import verdict_lines
from ui.why.controls import apply
from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.diagnosis.findings import Findings
from xrlcore.diagnosis.text.labels import words
from xrlcore.diagnosis.text.what_if import early_note, what_if_sentence
from xrlcore.report.parts import Item, Section
from xrlcore.report.why import Choices, summary
from xrlcore.sim.features import route_label
from xrlcore.text import escape_markdown

_PILLS = 8  # routes; a longer list goes in a menu
_ITEMS = 5  # a longer list scrolls


def show_summary(findings: Findings) -> Choices:
    """Returns what the viewer has chosen here."""
    diagnosis = findings.diagnosis
    changes.banner(what_if_sentence(diagnosis.run, diagnosis.moment.number))
    verdict_lines(diagnosis, "answer")
    if note := early_note(diagnosis.run):
        st.caption(f":orange-badge[early] {note}")
    under_the_verdict = st.container(key="blame", gap=None)
    choices = _pictures(findings)
    left, right = st.columns([2, 3], gap="medium")
    with left, st.container(gap="xxsmall"):
        _list(summary.in_the_way(findings, choices), "Release")
    with right, st.container(gap="xxsmall"):
        _list(summary.remedies(findings, choices), "Try it")
    with under_the_verdict:  # last, since its long simulation would slow the others down
        line = st.empty()
        if blame := summary.blame(findings, Choices()):
            line.markdown(f"**{blame.title}** {escape_markdown(blame.answer)}")
    return choices


def _pictures(findings: Findings) -> Choices:
    left, right = st.columns([2, 3], gap="medium")
    with right:
        panel = st.container(gap="xxsmall")
    choices = Choices()
    if findings.diagnosis.checks and not findings.diagnosis.moment.by_hand:
        with panel:
            choices = Choices(route=_choose_route(findings.diagnosis))
    if section := summary.pictures(findings, choices):
        route_map, spectra = section.parts
        with left, st.container(key="route_map", gap=None):
            show.part(route_map)
        with panel:
            st.markdown(escape_markdown(section.answer))
            if (clicked := show.part(spectra)) is not None:
                state.go(request=clicked)
                st.rerun()
    return choices


def _choose_route(diagnosis: Diagnosis) -> int:
    checks = diagnosis.checks
    look: dict[str, Any] = {"widget": st.pills, "required": True}
    if len(checks) > _PILLS:
        look = {"width": 240}
    return fields.select(
        "Look at",
        "route",
        range(len(checks)),
        diagnosis.focus.route,
        format_func=lambda x: f"{route_label(x)}: {words(checks[x].cause)}",
        label_visibility="collapsed",
        **look,
    )


def _list(section: Section | None, button: str) -> None:
    if section is None:
        return
    st.markdown(f"##### {section.title}", anchors=False)
    if section.answer:
        st.markdown(escape_markdown(section.answer))
    items = [part for part in section.parts if isinstance(part, Item)]
    with st.container(
        gap="xxsmall", border=False, height=260 if len(items) > _ITEMS else "content"
    ):
        for at, item in enumerate(items):
            _item(item, button, f"{section.title}_{at}")


def _item(item: Item, button: str, key: str) -> None:
    row = st.container(
        key=f"item_{key}", horizontal=True, wrap=False, vertical_alignment="center", gap="xsmall"
    )
    row.markdown(show.item_text(item), width="stretch")
    if item.request is not None:
        tip = f"Open request {item.request:,}, which placed it"
        row.button("Open", f"open_{key}", tip, on_click=state.go, args=(None, item.request))
    if item.what_if:
        row.button(button, f"try_{key}", on_click=apply, args=(item.what_if,))
