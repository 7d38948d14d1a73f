"""The banner over a run that the viewer has changed."""

from __future__ import annotations

from collections.abc import Callable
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
            _button("Undo", lambda: state.switch(before.run, before.request))
            return
        _say(sentence or changes_sentence(run))
        _button("Undo", lambda: state.go(state.run().undo()))
        if len(run.interventions) > 1:
            _button("Undo all", lambda: state.go(replace(state.run(), interventions=())))


def _say(sentence: str) -> None:
    st.markdown(f":material/science: {escape_markdown(sentence)}", width="stretch")


def _button(label: str, undo: Callable[[], None]) -> None:
    st.button(label, on_click=undo, type="tertiary", icon=":material/undo:")
