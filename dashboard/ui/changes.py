"""The banner over a run that the viewer has changed."""

from __future__ import annotations

from dataclasses import replace

import streamlit as st

from ui import state
from xrlcore.diagnosis.text.changes import changes_sentence, left_behind_sentence
from xrlcore.serving import Place
from xrlcore.text import escape_markdown


def banner(sentence: str | None = None) -> None:
    """Say what was changed, or say `sentence`, and offer Undo. An unchanged run shows nothing."""
    run = state.run()
    before: Place | None = st.session_state.get("left_behind")
    if not run.interventions and not before:
        return
    with st.container(key="banner", horizontal=True, vertical_alignment="center", gap="xsmall"):
        if before:
            _say(left_behind_sentence(before.run, run))
            _button("Undo", on_click=state.switch, args=(before.run, before.request))
            return
        _say(sentence or changes_sentence(run))
        _button("Undo", on_click=_undo, args=(len(run.interventions) - 1,))
        if len(run.interventions) > 1:
            _button(f"Undo all {len(run.interventions)}", on_click=_undo, args=(0,))


def _say(sentence: str) -> None:
    st.markdown(f":material/science: {escape_markdown(sentence)}", width="stretch")


def _button(label: str, **options: object) -> None:
    st.button(label, type="tertiary", icon=":material/undo:", **options)  # type: ignore[arg-type]


def _undo(kept: int) -> None:
    run = state.run()
    state.go(replace(run, interventions=run.interventions[:kept]))
