"""Home: what this is, the headline figures, and a way straight to a rejection."""

import streamlit as st

from ui import changes, show, state
from ui.run_bar import run_bar
from xrlcore.pipeline.evidence.headline import contests, lowest_accuracy
from xrlcore.pipeline.study import Study
from xrlcore.serving import Place
from xrlcore.text import escape_markdown, percent, plural


def show_figures(study: Study | None) -> None:
    found = contests(study) if study else []
    if not study or not found:
        st.info("No agent is trained here yet. Heuristics run at once; train agents on Studies.")
        return
    for contest in found:
        own_slots = contest.agent == "priced"
        change = "" if contest.change is None else f"{contest.change:+.0%} against "
        agent, heuristic = st.columns(2)
        agent.metric(
            f"{'Priced agent' if own_slots else f'Best PPO agent ({contest.agent})'} rejects",
            percent(contest.blocking),
            f"{change}{contest.heuristic}" if change else None,
            delta_color="inverse",
            border=True,
            height="stretch",
        )
        heuristic.metric(
            f"Best heuristic ({contest.heuristic}) rejects",
            percent(contest.heuristic_blocking),
            "both use more routes, any slot"
            if own_slots
            else f"both use {plural(study.scenario.k, 'route')}, first fit",
            delta_color="off",
            delta_arrow="off",
            border=True,
            height="stretch",
        )
    accuracy = lowest_accuracy(study)
    imitation = (
        f" The models behind the SHAP plots match {percent(accuracy)} or more of the decisions."
        if accuracy
        else ""
    )
    st.caption(
        f"Each policy met the same {study.settings.requests:,} unseen requests at "
        f"{study.scenario.load:g} Erlang.{imitation}"
    )


def show_rejection() -> None:
    """The next rejection of the viewer's run, on the map."""
    from ui.verdict import verdict_lines
    from xrlcore.diagnosis.causes import check_routes
    from xrlcore.plots.live_view import moment_map

    moment = state.moment()
    number = run.replay().find(moment.number, within=10_000)
    if number is not None:
        moment = state.moment(Place(run, number))
    checks = check_routes(moment)
    with st.container(border=True):
        st.caption(f"Request {moment.number:,}, decided just now by {escape_markdown(run.policy)}")
        verdict_lines(moment, checks, "home_verdict")
        with st.container(width=720):
            show.picture(moment_map(moment, checks), "map")
        routes = (
            "Dashed routes had no room"
            if number is not None
            else "No rejection lies near; raise the load on Live"
        )
        st.caption(f"{routes}. Thicker grey links are fuller.")


st.title("Why was this request rejected?")
left, right = st.columns([5, 6], gap="large")
with left:
    st.markdown(
        "A reinforcement-learning agent routes lightpath requests through an optical network. "
        "Here you can step it through live traffic and watch the spectrum fill. For any request, "
        "you can see which link and whose traffic stood in the way, whether the agent was to "
        "blame, and what would have let it in."
    )
    with st.container(horizontal=True):
        wants_rejection = st.button(
            "Show me a rejection", type="primary", icon=":material/troubleshoot:"
        )
        if st.button("Watch it live", icon=":material/play_arrow:"):
            state.open_page("live")
    run = run_bar(policy=False, traffic=False)
    show_figures(run.open_study())
with right:
    if wants_rejection:
        state.open_page("why", Place(run, run.replay().find(state.request()) or state.request()))
    changes.banner()
    show_rejection()
