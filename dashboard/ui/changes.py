"""The banner over a run that the viewer has changed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from ui import state
from xrlcore.diagnosis.text.changes import (
    changes_sentence,
    left_behind_sentence,
    variation_sentence,
)
from xrlcore.serving import Place, Served
from xrlcore.text import escape_markdown

VARIATIONS = ("fibres=", "surge=")


def banner(sentence: str | None = None) -> None:
    """Say what was changed, or say `sentence`, and offer Undo. An unchanged run shows nothing."""
    variation_banner()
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


def variation_banner() -> None:
    """Say so if a link from Assess has added fibres or doubled a node's traffic."""
    run, served = state.run(), Served.current().overrides
    kept = [pair for pair in run.overrides if pair in served or not pair.startswith(VARIATIONS)]
    if len(kept) == len(run.overrides):
        return
    usual = replace(run, overrides=tuple(kept))
    with st.container(key="variation", horizontal=True, vertical_alignment="center", gap="xsmall"):
        _say(variation_sentence(usual.open_scenario(), run.open_scenario()))
        _button("Back to the usual network", lambda: state.go(usual))


def _say(sentence: str) -> None:
    st.markdown(f":material/science: {escape_markdown(sentence)}", width="stretch")


def _button(label: str, undo: Callable[[], None]) -> None:
    st.button(label, on_click=undo, type="tertiary", icon=":material/undo:")
