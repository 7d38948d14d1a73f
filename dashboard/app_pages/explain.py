"""Explain: what drives a policy's decisions, by SHAP on its surrogate."""

from typing import Any

import numpy as np
import streamlit as st

from ui import changes, fields, show, state
from ui.run_bar import run_bar
from ui.surrogate import WHAT_SHAP_IS, choose_target, explanations_of, show_agreement, show_pushes
from ui.verdict import verdict_lines
from xrlcore.attribution import captions
from xrlcore.attribution.imitation import SurrogateExplanations
from xrlcore.pipeline import explained
from xrlcore.pipeline.runs import Run
from xrlcore.plots.summary import SWARM_ROWS, beeswarm, dependence
from xrlcore.serving import Place
from xrlcore.sim.features import action_labels
from xrlcore.text import escape_markdown

CLICKABLE = {"on_select": "rerun", "selection_mode": "decision"}


def choose_action(default: int, key: str) -> int:
    names = action_labels(scenario.k)
    return fields.select(
        "Pushes towards", key, range(len(names)), default, format_func=names.__getitem__, width=140
    )


def open_clicked(event: Any, of: Run) -> None:
    for point in event.selection.get("decision") or ():
        place = Place(explained.explained_run(of, int(point["seed"])), int(point["request"]))
        state.open_page("explain", place, "one-decision")


def is_absent(found: SurrogateExplanations, action: int) -> bool:
    if reason := captions.absence(found, action):
        st.info(reason)
    return bool(reason)


def summary_view() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        action, target = choose_action(scenario.k, "action"), choose_target()
        top = fields.number("Features", "features", 8, 1, 20, width=130)
        by_route = fields.toggle(
            "Sum by route",
            "by_route",
            help="Features that say the same thing share credit arbitrarily.",
        )
    runs, notes, above = explained.peers(run), set(), st.container()
    for column, peer in zip(st.columns(len(runs)), runs, strict=True):
        with column:
            title, name = st.empty(), f"**{escape_markdown(peer.policy)}**"
            title.markdown(name)
            found = explanations_of(peer, target)
            if found and not is_absent(found, action):
                title.markdown(f"{name}: {captions.main_driver(found, action, by_route)}")
                chart = beeswarm(found, action, scenario.topology.labels, top, by_route)
                file = f"summary_{runs.index(peer) + 1}"
                open_clicked(show.chart(chart, captions.trust(found), file, **CLICKABLE), peer)
                notes.add(captions.limits_note(found, action))
    if notes:
        st.caption(
            f"Each dot is one decision; click it to open it. Further right, the feature pushed "
            f"harder towards “{action_labels(scenario.k)[action]}”; the colour is the feature's "
            f"value{' (free slots, for a route)' * by_route}. Up to {SWARM_ROWS} dots a row, with "
            "rejections over-represented; the ranking is weighted to undo that."
        )
    for note in sorted(notes - {""})[:1]:
        above.markdown(f":blue[:material/info:] {note}")


def dependence_view() -> None:
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        action, target = choose_action(scenario.k, "action"), choose_target()
    found = explanations_of(run, target)
    if not found or is_absent(found, action):
        return
    labels, names = found.columns.labels, found.columns.names
    ranked = np.argsort(-found.importance(action)).tolist()
    with row:
        feature = fields.select(
            "Feature, strongest first",
            "feature",
            ranked,
            format_func=lambda at: f"{labels[at]} ({names[at]})",
            width=360,
        )
    caption = (
        "Each dot is one decision; click it to open it. Above zero, this value pushed towards "
        f"“{action_labels(scenario.k)[action]}”. {captions.trust(found)}"
    )
    chart = dependence(found, action, feature, scenario.topology.labels)
    open_clicked(show.chart(chart, caption, "dependence", **CLICKABLE), run)


def decision_view() -> None:
    moment = state.moment()
    changes.banner()
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        fields.bound(
            fields.number_input,
            "request",
            moment.number,
            lambda number: state.go(request=number),
            label="Request",
            min_value=0,
            max_value=run.replay().length - 1,
            width=150,
        )
        target = choose_target() if moment.policy.uses_features else "outcome"
    verdict_lines(moment, None, "decision")
    if not moment.policy.uses_features:
        from ui.priced import show_costs

        show_costs(moment)
    elif found := explanations_of(run, target):
        attribution = found.of(moment)
        with row:
            action = choose_action(attribution.label, "towards")
        show_agreement(attribution)
        show_pushes(attribution, moment, action, with_waterfall=True)
    here = Place(run, moment.number)
    row.page_link(
        "app_pages/why.py",
        label="The full answer, on Why",
        icon=":material/troubleshoot:",
        query_params=state.link_query(here),
    )


run = run_bar()
scenario = run.open_scenario()
with st.container(horizontal=True, vertical_alignment="center", wrap=False):
    has_surrogate = run.open_policy().uses_features
    if not has_surrogate and state.chosen("view") == ["dependence"]:
        state.go(view=None)
    view = show.views(["Summary", *["Dependence"] * has_surrogate, "One decision"])
    if has_surrogate:
        st.caption(WHAT_SHAP_IS)
if view == "One decision":
    decision_view()
elif not has_surrogate:
    from ui.priced import show_curves

    show_curves(run.open_policy())
elif view == "Summary":
    summary_view()
else:
    dependence_view()
