"""Home: what this is, the headline figures, and a way straight to a rejection."""

import streamlit as st

from ui import changes, show, state, transport
from ui.run_bar import run_bar
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.evidence.rivals import Standing, leaders, route_list_effect, standings
from xrlcore.pipeline.study import Study
from xrlcore.policies.registry import ANY_SLOT, PolicyName
from xrlcore.report.study.headlines import losses_sentence, route_list_sentence
from xrlcore.serving import Place
from xrlcore.text import escape_markdown, percent, plural

_NEAR = 10_000  # requests in which Home looks for a rejection to draw


def show_contest(agent: Standing, rival: Standing, routes: str) -> None:
    is_free = agent.freedom == ANY_SLOT
    change = None if agent.change is None else f"{agent.change:+.0%} against {rival.policy}"
    mean = f", mean of {agent.seeds} seeds" if agent.seeds > 1 else ""
    own, other = st.columns(2)
    own.metric(
        f"Agent {escape_markdown(agent.policy)} rejects{mean}",
        percent(agent.value.mean),
        change if agent.is_clear else "no clear difference",
        delta_color="inverse" if agent.is_clear else "off",
        delta_arrow="auto" if agent.is_clear else "off",
        border=True,
        height="stretch",
    )
    other.metric(
        f"Best heuristic ({rival.policy}) rejects",
        percent(rival.value.mean),
        "both use more routes, any slot" if is_free else f"both use {routes}, first fit",
        delta_color="off",
        delta_arrow="off",
        border=True,
        height="stretch",
    )


def show_figures(study: Study | None) -> None:
    """A first-fit agent and one free to take any slot, each against its best heuristic.

    The viewer's own agent stands for its kind, and the best agent for the other.
    """
    measured = Measurements(study) if study else None
    everyone = standings(measured) if measured else []
    shown = [one for one in everyone if one.policy == PolicyName.parse(run.policy).base]
    found = leaders(shown + everyone)
    if not study or not measured or not any(leader.rival for leader in found):
        st.info("No agent is trained here yet. Heuristics run at once; train agents on Studies.")
        return
    if not measured.describes(run):
        st.markdown(":orange[These figures are for the study's own setting, not for your changes.]")
    if losses := losses_sentence(measured):
        st.markdown(f":orange[{escape_markdown(losses)}]")
    for leader in found:
        if leader.rival:
            show_contest(leader, leader.rival, plural(study.scenario.k, "route"))
    if effect := route_list_effect(measured, found[0].policy):
        st.markdown(escape_markdown(route_list_sentence(effect)))
    st.caption(
        f"Each policy met the same {study.settings.requests:,} unseen requests at "
        f"{study.scenario.load:g} Erlang."
    )


def show_rejection() -> None:
    """The next rejection of the viewer's run, on the map."""
    from ui.verdict import verdict_lines
    from xrlcore.plots.pictures.live_view import route_map
    from xrlcore.plots.pictures.route_table import Side

    moment = state.moment()
    number = run.replay().find(moment.number, within=_NEAR)
    if number is not None:
        moment = state.moment(Place(run, number))
    side = Side(run.replay(), moment)
    traffic = "from the trace" if run.trace else f"at {run.open_scenario().load:g} Erlang"
    with st.container(border=True, gap="xsmall"):
        if number is None:
            st.markdown(f"No rejection in the next {_NEAR:,} requests, so here is an accepted one.")
        policy = escape_markdown(run.policy)
        st.caption(f"Request {moment.number:,} {traffic}, decided just now by {policy}")
        verdict_lines(side, "home_verdict")
        with st.container(width=720):
            show.picture(route_map([side]), "map")
        st.caption("Dashed routes had no room. Thicker grey links are fuller.")


st.title("Why was this request rejected?", anchor=False)
left, right = st.columns([5, 6], gap="large")
with left:
    st.markdown(
        "A reinforcement-learning agent routes lightpath requests through an optical network. "
        "Here you can step it through live traffic and watch the spectrum fill. For any request, "
        "you can see which link and whose traffic stood in the way, whether the agent was to "
        "blame, and what would have let it in."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        wants_rejection = st.button(
            "Show me a rejection", type="primary", icon=":material/troubleshoot:"
        )
        if st.button("Watch it live", icon=":material/play_arrow:"):
            state.open_page("live")
        run = run_bar(policy=False, traffic=False)
    show_figures(run.open_study())
with right:
    if wants_rejection:
        number = transport.search("rejection", transport.find_rejection, state.request())
        if number is not None:
            state.open_page("why", Place(run, number))
        transport.show_notice()
    changes.banner()
    show_rejection()
