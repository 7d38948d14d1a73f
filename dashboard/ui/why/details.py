"""The folded parts of the answer. Each is worked out only while it is open."""

from __future__ import annotations

from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ui import fields, show, state
from ui.priced import choose_option
from xrlcore.diagnosis.costs import costs_of
from xrlcore.diagnosis.findings import Findings
from xrlcore.diagnosis.forks import is_slow
from xrlcore.report.why import DETAILS, Choices, details_of
from xrlcore.sim.features import action_labels
from xrlcore.sim.replay import Moment


def show_details(findings: Findings, choices: Choices) -> Choices:
    """Returns `choices` with what the viewer has chosen here."""
    diagnosis = findings.diagnosis
    # An acceptance has no blame or remedy, so its reasons take their place.
    is_plain_acceptance = diagnosis.moment.accepted and not diagnosis.moment.by_hand
    unfolded = state.chosen("unfolded") or (["reasons"] if is_plain_acceptance else [])
    choices = replace(choices, surrogate=False, slow_fork=False)
    with st.container(gap="xsmall"):
        for name in details_of(findings):
            title, build = DETAILS[name]
            with _fold(name, title, unfolded):
                if name not in unfolded:
                    continue
                if name == "reasons":
                    choices = _choose_reasons(diagnosis.moment, choices)
                if name == "fork" and is_slow(diagnosis.replay, diagnosis.moment):
                    choices = replace(choices, slow_fork=fields.toggle("Test it anyway", "fork"))
                body = st.container()  # above the progress of whatever is still to come
                if section := build(findings, choices):
                    with body:
                        show.section(section)
    return choices


def _fold(name: str, title: str, unfolded: list[str]) -> DeltaGenerator:
    key, others = f"fold_{name}", [other for other in unfolded if other not in (name, "")]

    def keep() -> None:
        state.go(unfolded=[*others, name] if st.session_state[key] else others)

    st.session_state[key] = name in unfolded
    return st.expander(title, key=key, on_change=keep)


def _choose_reasons(moment: Moment, choices: Choices) -> Choices:
    if not moment.policy.uses_features:
        return replace(choices, option=choose_option(costs_of(moment)))
    labels = action_labels(moment.network.k)
    actions = range(len(labels))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        action = fields.select(
            "Why", "why", actions, moment.action, format_func=labels.__getitem__, width=160
        )
        rival = fields.select(
            "and not",
            "why_not",
            [action, *(other for other in actions if other != action)],
            format_func=lambda other: "anything else" if other == action else labels[other],
            width=160,
        )
        surrogate = fields.toggle("Add the paper's method: a surrogate", "surrogate")
    instead_of = None if rival == action else rival
    return replace(choices, action=action, instead_of=instead_of, surrogate=surrogate)
