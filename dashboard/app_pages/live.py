"""Live: step a policy through requests, and watch the spectrum fill."""

import streamlit as st

from ui import changes, fields, show, state, transport
from ui.run_bar import run_bar, say_if_beaten
from xrlcore import serving
from xrlcore.pipeline.runs import Run
from xrlcore.plots.pictures.live_view import live_view
from xrlcore.plots.pictures.route_table import Side
from xrlcore.serving import Place
from xrlcore.sim.replay import next_disagreement


def rival_of(run: Run) -> Run | None:
    """The second policy, on the same requests, if the viewer chose one."""
    name = "".join(state.chosen("versus")[-1:])
    return run.vary(policy=serving.check_policy(run, name)) if name else None


def find_disagreement(start: int, within: int) -> int | None:
    run = state.run()
    return next_disagreement(run.replay(), (rival_of(run) or run).replay(), start, within)


def show_runs(runs: list[Run]) -> None:
    sides = [Side(run.replay(), state.moment(Place(run, state.request()))) for run in runs]
    tick = transport.seconds_a_frame()
    if clicked := show.moving_picture(live_view(sides), "live_view", tick, transport.tick):
        number, side = clicked
        state.open_page("why", Place(runs[side], number))


def controls(run: Run, has_rival: bool) -> None:
    transport.controls()
    transport.next_rejection()
    if has_rival:
        st.button(
            "Next disagreement",
            on_click=transport.jump,
            args=("disagreement", find_disagreement),
            icon=":material/alt_route:",
        )
    transport.interventions()
    reasons = "Force plot" if run.open_policy().uses_features else "Costs"
    for label, page, view in (("Why?", "why", None), (reasons, "explain", "one-decision")):
        if st.button(label, key=f"open_{page}"):
            state.open_page(page, Place(run, state.request()), view)


@st.fragment
@state.messages()
def live() -> None:
    run = state.run()
    rival = rival_of(run)
    with st.container(key="live", gap=None):
        with fields.form("transport", horizontal=True, vertical_alignment="center", gap="xsmall"):
            controls(run, bool(rival))
        show_runs([run, rival] if rival else [run])


with st.container(horizontal=True, vertical_alignment="bottom"):
    names = dict.fromkeys(["", *serving.policy_names(run_bar()), *state.chosen("versus")])
    fields.select(
        "Side by side with", "versus", names, format_func=lambda name: name or "nobody", width=170
    )
say_if_beaten(state.run())
with st.container(key="live_banner"):  # outside the fragment, since Undo may change the row above
    changes.banner()
live()
