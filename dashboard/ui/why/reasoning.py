"""What fills in later: second opinions, the policy's own reasons, and whether the choice paid."""

from __future__ import annotations

from functools import partial

import pandas as pd
import streamlit as st

from ui import show, surrogate
from ui.priced import show_costs
from ui.why.controls import widget_key
from ui.why.present import later
from xrlcore.attribution.shapley import Shapley
from xrlcore.diagnosis import forks, opinions
from xrlcore.diagnosis.costs import costs_of
from xrlcore.diagnosis.findings import Findings
from xrlcore.diagnosis.reasons import by_feature, by_group
from xrlcore.diagnosis.text.forks import NO_CHOICE, fork_method, fork_sentence
from xrlcore.diagnosis.text.opinions import opinion_rows, opinions_sentence
from xrlcore.diagnosis.text.reasons import NO_ROOM_REASONS, contrast, reasons, shapley_caption
from xrlcore.errors import MissingLibraryError
from xrlcore.plots.effects import fork_chart, reasons_chart
from xrlcore.policies.cost.policy import CostPolicy
from xrlcore.sim.features import action_labels
from xrlcore.text import escape_markdown


def show_reasoning(findings: Findings) -> None:
    """Each part is added to `findings` once it is ready."""
    moment = findings.diagnosis.moment
    st.subheader("Second opinions", anchor=False)
    with st.container():
        _opinions(findings)
    st.subheader("The policy's own reasons", anchor=False)
    with st.container():
        if isinstance(moment.policy, CostPolicy):
            findings.costs = costs_of(moment)
            show_costs(moment)
        else:
            _shapley(findings)
    st.subheader("Did the choice pay?", anchor=False)
    if forks.has_choice(moment):
        _fork(findings)
    else:
        st.markdown(NO_CHOICE)


def _opinions(findings: Findings) -> None:
    diagnosis = findings.diagnosis
    run, moment = diagnosis.run, diagnosis.moment
    names = opinions.other_policies(run)
    now = later(
        diagnosis,
        "Asking the other policies",
        lambda _: [opinions.in_this_state(run, moment, name) for name in names],
        quick=True,
    )
    if now is None:
        return
    answer, replayed = st.container(), {}
    for name in names:  # one at a time, so that a slow policy does not hide the others
        replay = partial(opinions.from_the_start, run, moment.number, name)
        if (opinion := later(diagnosis, f"Replaying {name} from request 0", replay)) is None:
            break
        replayed[name] = opinion
    findings.opinions, findings.replayed = now, replayed if len(replayed) == len(now) else None
    with answer:
        st.markdown(opinions_sentence(moment, now, replayed))
        show.table(
            pd.DataFrame(opinion_rows(moment, now, replayed)),
            "This exact state tests the one decision; a policy's own run, all its earlier choices "
            "too. One that carried this request may have rejected others, so mind its blocking.",
            "second_opinions",
            height="content",
            row_height=28,
        )


def _shapley(findings: Findings) -> None:
    diagnosis = findings.diagnosis
    moment, labels = diagnosis.moment, action_labels(diagnosis.network.k)
    with st.container(horizontal=True):
        key = widget_key(diagnosis, "action")
        actions = range(len(labels))
        action = st.selectbox("Why", actions, moment.action, labels.__getitem__, key=key, width=160)
        rival = st.selectbox(
            "and not",
            [action, *(other for other in actions if other != action)],
            format_func=lambda other: "anything else" if other == action else labels[other],
            key=f"{key}_{action}",
            width=160,
        )
    instead_of = None if rival == action else rival
    answer = st.container(gap="xsmall")

    def chart(values: Shapley | None, players: str) -> None:
        if values:
            figure = reasons_chart(reasons(moment, values, action, instead_of))
            caption = f"**By {players}.** {shapley_caption(values)}"
            show.chart(figure, caption, f"reasons_by_{players}")

    left, right = st.columns(2, gap="large")
    with left:
        weigh = partial(by_group, diagnosis)
        findings.groups = later(diagnosis, "Weighing the routes", weigh, quick=True)
        chart(findings.groups, "route")
    with right:
        weigh = partial(by_feature, diagnosis)
        findings.features = later(diagnosis, "Weighing single features", weigh)
        chart(findings.features, "feature")
    if findings.groups:
        explained = reasons(moment, findings.groups, action, instead_of)
        answer.markdown(escape_markdown(explained.sentence))
        why_not = contrast(moment, findings.groups)
        if why_not and (action, instead_of) == (moment.action, None):
            answer.markdown(escape_markdown(why_not))
    if moment.verdict == "no_room":
        answer.caption(NO_ROOM_REASONS)

    st.markdown("**The surrogate's account,** from a tree model that imitates the policy")
    if explanations := surrogate.explanations_of(diagnosis.run):
        try:
            findings.surrogate = attribution = explanations.of(moment)
        except MissingLibraryError as error:
            st.warning(escape_markdown(error))
            return
        surrogate.show_agreement(attribution)
        surrogate.show_pushes(
            attribution, moment, attribution.label if action == moment.action else action
        )


def _fork(findings: Findings) -> None:
    diagnosis = findings.diagnosis
    replay, moment = diagnosis.replay, diagnosis.moment
    if forks.is_slow(replay, moment) and not st.toggle(
        "Run the futures. With this policy and network, it may take minutes.",
        key=widget_key(diagnosis, "fork"),
    ):
        return
    findings.fork = fork = later(
        diagnosis,
        "Running the same futures after each possible action",
        lambda progress: forks.fork(replay, moment, progress=progress),
    )
    if fork:
        st.markdown(fork_sentence(moment, fork))
        show.chart(
            fork_chart(fork, moment.network.k),
            "Right of zero is worse than the action taken; a whisker that crosses zero cannot be "
            f"told from it. {fork_method(fork)}",
            "forks",
        )
