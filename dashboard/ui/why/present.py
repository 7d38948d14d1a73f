"""What the present state tells: the verdict, the routes, the blockers and the remedies."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

import streamlit as st

from ui import background, show, state
from ui.verdict import verdict_lines
from ui.why.controls import apply, widget_key
from xrlcore.diagnosis import what_if
from xrlcore.diagnosis.blockers import Miss
from xrlcore.diagnosis.causes import CAUSES
from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.diagnosis.text.blockers import blocker_rows, blockers_sentence
from xrlcore.diagnosis.text.labels import words
from xrlcore.diagnosis.text.remedies import Advice, instant_advice, searched_advice
from xrlcore.diagnosis.text.routes import route_sentence, unlisted_note
from xrlcore.diagnosis.text.what_if import early_note, what_if_sentence
from xrlcore.plots.miss import bottleneck_map, cause_table, stacked_spectra
from xrlcore.progress import Progress
from xrlcore.sim.features import route_label
from xrlcore.text import escape_markdown, plural

T = TypeVar("T")

_ANSWER_STYLE = """<style>
.st-key-answer p { margin-bottom: 0.2rem; font-size: 1.05rem; }
.st-key-answer p:first-child { font-size: 1.5rem; line-height: 1.3; }
.st-key-answer { margin-bottom: 0.8rem; }
</style>"""
_PILLS = 10  # routes; a longer list goes in a menu
_BLOCKERS = 6  # with buttons; all are in a table when there are more


def later(
    diagnosis: Diagnosis, label: str, function: Callable[[Progress], T], quick: bool = False
) -> T | None:
    """Work on this decision in the background. `label` also tells the jobs apart."""
    key = label, diagnosis.replay, diagnosis.moment.number
    return background.later(key, label, function, quick)


def show_present(diagnosis: Diagnosis) -> None:
    _verdict(diagnosis)
    selected = _routes(diagnosis) if diagnosis.checks else 0
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("What was in the way", anchor=False)
        _blockers(diagnosis, diagnosis.in_the_way(selected))
    with right:
        st.subheader("Remedies", anchor=False)
        _advice(instant_advice(diagnosis))
        searched = later(
            diagnosis, "Searching for room", lambda _: searched_advice(diagnosis), True
        )
        _advice(searched or ())
        st.caption(
            "Each ticked remedy was applied to a copy of the network, and the request fitted."
        )


def _verdict(diagnosis: Diagnosis) -> None:
    run, number = diagnosis.run, diagnosis.moment.number
    st.html(_ANSWER_STYLE)
    with st.container(gap="xsmall"):
        if question := what_if_sentence(run, number):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.info(escape_markdown(question), icon=":material/science:")
                st.button("Undo", on_click=state.go, args=(what_if.undone(run, number), number))
        verdict_lines(diagnosis.moment, diagnosis.checks, "answer")
        if note := early_note(run):
            st.caption(f":orange-badge[early] {note}")


def _routes(diagnosis: Diagnosis) -> int:
    left, right = st.columns([4, 7], gap="medium")
    with right, st.container(gap="xsmall"):
        table = st.container(gap="xsmall")
        selected = _choose_route(diagnosis)
        cause = diagnosis.checks[selected].cause
        st.markdown(escape_markdown(route_sentence(diagnosis, selected)))
    with table:
        show.picture(cause_table(diagnosis, selected), "causes")
        if note := unlisted_note(diagnosis):
            st.caption(note)
    with left, st.container(gap="xsmall"):
        show.picture(bottleneck_map(diagnosis, selected), "bottlenecks")
        st.caption("A red badge marks a bottleneck link, with the routes that it stops.")
    with st.container(gap="xsmall"):
        clicked = show.picture(stacked_spectra(diagnosis, selected), "stack")
        st.caption(
            f"**{route_label(selected)}, {words(cause)}:** {CAUSES[cause]}. Each bar is a "
            "lightpath, red if it is in the way; click one to open the request that placed it."
        )
    if clicked is not None:
        state.go(request=clicked)
        st.rerun()
    return selected


def _choose_route(diagnosis: Diagnosis) -> int:
    routes, focus = range(len(diagnosis.checks)), diagnosis.focus
    key = widget_key(diagnosis, "route")
    if len(routes) > _PILLS:
        return st.selectbox(
            "Look at",
            routes,
            focus,
            lambda x: f"{route_label(x)}: {words(diagnosis.checks[x].cause)}",
            key=key,
            label_visibility="collapsed",
            width=240,
        )
    return st.pills(
        "Look at",
        routes,
        default=focus,
        required=True,
        format_func=route_label,
        key=key,
        label_visibility="collapsed",
    )


def _blockers(diagnosis: Diagnosis, miss: Miss | None) -> None:
    st.markdown(escape_markdown(blockers_sentence(diagnosis, miss)))
    rows = blocker_rows(diagnosis, miss)
    for row, lightpath in zip(rows[:_BLOCKERS], miss.blockers if miss else (), strict=False):
        text = {name: escape_markdown(cell) for name, cell in row.items()}
        detour = f"  \n:orange-badge[detour] {text['Detour']}" if lightpath.detour else ""
        number = lightpath.request
        with st.container(border=True, horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown(
                f"**{text['Lightpath']}**  \nHolds {text['Holds']}, ends {text['Ends']}{detour}",
                width="stretch",
            )
            st.button(f"Open request {number:,}", on_click=state.go, args=(None, number))
            st.button(
                "Release",
                f"release_{number}",
                "What if this lightpath were gone?",
                on_click=apply,
                args=(what_if.released(diagnosis.moment, number),),
            )
    if len(rows) > _BLOCKERS:
        import pandas as pd

        show.table(pd.DataFrame(rows), f"All {plural(len(rows), 'lightpath')}.", "blockers")
    if rows:
        st.caption("End times are hindsight: no policy sees them.")


def _advice(items: Sequence[Advice]) -> None:
    for advice in items:
        icon = ":green[:material/check:]" if advice.works else ":gray[:material/close:]"
        hindsight = " :violet-badge[hindsight]" if advice.hindsight else ""
        st.markdown(f"{icon} **{advice.title}.** {escape_markdown(advice.text)}{hindsight}")
