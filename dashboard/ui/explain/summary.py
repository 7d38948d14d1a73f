"""Many decisions at once: summary plots by link and by feature, and the dependence plot."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import streamlit as st

from ui import changes, fields, show, state
from ui.background import in_stages
from ui.explain.method import Method, choose_action, choose_method, explanations_of, trust
from xrlcore.attribution import captions
from xrlcore.attribution.explanations import Explanations
from xrlcore.diagnosis.link_summary import link_summary, mostly_had_room, sample_sizes
from xrlcore.diagnosis.text import link_summary as link_text
from xrlcore.diagnosis.text.changes import changes_sentence
from xrlcore.errors import InputError
from xrlcore.pipeline import run_explanations
from xrlcore.pipeline.runs import Run
from xrlcore.plots.summary import SWARM_ROWS, beeswarm, dependence, link_swarm
from xrlcore.serving import Place
from xrlcore.sim.features import action_labels
from xrlcore.text import escape_markdown

if TYPE_CHECKING:
    import altair as alt

_PLOTS = {"link": "By link", "feature": "By feature", "room": "Had room"}
_PLOTS_HELP = (
    "**By link** explains rejections for which no route had room. **By feature** shows what the "
    "policy saw in all decisions. **Had room** shows it only where the policy rejected a "
    "request that a route could have carried."
)
_HOW_TO_READ_LINKS = f"{link_text.HOW_TO_READ} Click a dot to open it."
_IN_A_ROW = 3


def summary_view(run: Run) -> None:
    k, runs = run.open_scenario().k, run_explanations.peers(run)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        action, plot = choose_action(k, k, "action"), "feature"
        if action == k:
            plot = fields.select(
                "Rejections",
                "plot",
                _PLOTS,
                _leading_plot(run),
                widget=st.segmented_control,
                format_func=_PLOTS.__getitem__,
                required=True,
                help=_PLOTS_HELP,
            )
        top = _choose_rows()
        if plot == "link":
            st.caption(_HOW_TO_READ_LINKS, width=620)
        else:
            help_text = "Features that say the same thing share credit arbitrarily."
            by_route = fields.toggle("Sum by route", "by_route", help=help_text)
            method = choose_method(runs, action)
    if plot == "link":
        _by_link(runs, top)
    else:
        _by_feature(runs, method, action, top, by_route, with_room=plot == "room")


def _leading_plot(run: Run) -> str:
    try:
        return "room" if mostly_had_room(run) else "link"
    except InputError:  # it cannot run here, but its study may hold its values
        return "feature"


def links_view(run: Run) -> None:
    """For a policy that reads no features."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        top = _choose_rows()
        st.caption(_HOW_TO_READ_LINKS, width=620)
    _by_link([run], top)


def _by_link(runs: list[Run], top: int) -> None:
    changes.banner()
    for peer, file in _side_by_side(runs):
        title = _title(peer)
        stages = (partial(link_summary, peer, size) for size in sample_sizes(peer))
        if not (found := in_stages(("links", peer.replay()), "Sharing out rejections", *stages)):
            continue
        title(link_text.leading_link(found))
        if not len(found.table.requests):
            continue
        if dot := _clicked(link_swarm(found, top), link_text.coverage(found), f"links_{file}"):
            state.open_page("explain", Place(peer, dot[1]), "one-decision")


def _by_feature(
    runs: list[Run], method: Method, action: int, top: int, by_route: bool, with_room: bool
) -> None:
    _say_what_is_left_out(method)
    scenario, is_drawn = runs[0].open_scenario(), False
    for peer, file in _side_by_side(runs):
        title = _title(peer)
        found = explanations_of(peer, method)
        if not found or _is_absent(found, action, with_room):
            continue
        is_drawn = True
        title(captions.main_driver(found, action, by_route, with_room))
        chart = beeswarm(found, action, scenario.topology.labels, top, by_route, with_room)
        caption = trust(found, peer, action)
        if action == scenario.k:
            caption = f"{captions.rejections(found, with_room)} {caption}"
        _open(_clicked(chart, caption, f"summary_{file}"), peer, found, action)
    if is_drawn:
        dot = "rejection that had room" if with_room else "decision"
        colour = "value (free slots, for a route)" if by_route else "value"
        traffic = f"runs of their own at {scenario.load:g} Erlang"
        if runs[0].trace and not method.by_surrogate:
            traffic = "the trace"
        st.caption(
            f"A dot is one {dot}, from {traffic}; click it to open it. "
            f"Further right, the feature pushed harder "
            f"towards “{action_labels(scenario.k)[action]}”; the colour is the feature's {colour}. "
            f"Up to {SWARM_ROWS} dots a row, with rare kinds of rejection over-represented; the "
            "ranking is weighted to undo that."
        )


def dependence_view(run: Run) -> None:
    scenario, row = run.open_scenario(), st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        action, place = choose_action(scenario.k, scenario.k, "action"), st.empty()
        method = choose_method([run], action)
    _say_what_is_left_out(method)
    found = explanations_of(run, method)
    if not found or _is_absent(found, action):
        return
    labels, names = found.columns.labels, found.columns.names
    with place:
        feature = fields.select(
            "Feature, strongest first",
            "feature",
            np.argsort(-found.importance(action)).tolist(),
            format_func=lambda at: f"{labels[at]} ({names[at]})",
            width=360,
        )
    caption = (
        "A dot is one decision; click it to open it. Above zero, this value pushed towards "
        f"“{action_labels(scenario.k)[action]}”. {trust(found, run, action)}"
    )
    chart = dependence(found, action, feature, scenario.topology.labels)
    _open(_clicked(chart, caption, "dependence"), run, found, action)


def _choose_rows() -> int:
    return int(fields.number("Rows", "features", 8, 1, 60, width=115))


def _side_by_side(runs: list[Run]) -> Iterator[tuple[Run, int]]:
    """Each run and its number, with a column of its own to draw in."""
    for index, run in enumerate(runs):
        if index % _IN_A_ROW == 0:
            columns = st.columns(min(len(runs), _IN_A_ROW))
        with columns[index % _IN_A_ROW]:
            yield run, index + 1


def _title(run: Run) -> Callable[[str], object]:
    """Show the policy's name. The function that this returns adds the answer to it."""
    place, name = st.empty(), f"**{escape_markdown(run.policy)}**"
    place.markdown(name)
    return lambda answer: place.markdown(f"{name}: {escape_markdown(answer)}")


def _say_what_is_left_out(method: Method) -> None:
    # Feature plots come from runs of their own, so the run bar's seed does not apply.
    st.html("<style>.st-key-run_seed { display: none; }</style>")
    run = state.run()
    unchanged = "These plots are of runs without any change."
    changes.banner(f"{changes_sentence(run)} {unchanged}" if run.interventions else None)
    if run.trace and method.by_surrogate:
        load = run.open_scenario().load
        st.info(f"A surrogate's plots are of random traffic at {load:g} Erlang, not of the trace.")


def _is_absent(found: Explanations, action: int, with_room: bool = False) -> bool:
    if reason := captions.absence(found, action, with_room):
        st.info(reason)
    return bool(reason)


def _clicked(chart: alt.Chart, caption: str, name: str) -> tuple[int, int] | None:
    """Show a chart. Returns the traffic seed and the request of a dot that was just clicked."""
    event = show.chart(chart, caption, name, on_select="rerun", selection_mode="decision")
    dots = event.selection.get("decision")
    return (int(dots[0]["seed"]), int(dots[0]["request"])) if dots else None


def _open(dot: tuple[int, int] | None, run: Run, found: Explanations, action: int) -> None:
    """Open the force plot that has the very values of a dot's row."""
    if dot:
        place = Place(run_explanations.explained_run(run, dot[0], found.source), dot[1])
        state.open_page("explain", place, "one-decision", towards=action, by="feature")
