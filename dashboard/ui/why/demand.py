"""Asking about one demand, and the headroom of every pair."""

from __future__ import annotations

import pandas as pd
import streamlit as st

from ui import changes, fields, show, state, transport
from xrlcore.diagnosis.demands import network_changes, with_demand
from xrlcore.diagnosis.headroom import Headroom, headroom
from xrlcore.diagnosis.text.headroom import METHOD, headroom_rows, headroom_sentence
from xrlcore.pipeline.runs import Run
from xrlcore.plots.pictures.headroom import MOST_NODES, headroom_map
from xrlcore.text import escape_markdown


def show_headroom(run: Run) -> None:
    nodes = run.open_scenario().topology.ids
    form = fields.form("demand", horizontal=True, vertical_alignment="bottom")
    with form:
        request = _choose_time(run)
    if network_changes(run, request).interventions:
        changes.banner()
    if request is not None:
        state.moment()  # shows the progress of a long replay
    found = headroom(run, request)
    with form:
        asked = _demand_fields(found)
    st.markdown(f"##### {escape_markdown(headroom_sentence(found, request))}", anchors=False)
    if (cell := show.picture(headroom_map(found), "headroom")) is not None:
        src, dst = divmod(cell, len(nodes))
        asked = src, dst, float(found.rates[src, dst] or found.sold[0])
    caption = f"**Click a cell to open that demand.** {METHOD}"
    if len(nodes) > MOST_NODES:
        caption += f" Drawn: the {MOST_NODES} nodes of the tightest pairs. The file has all."
    show.table_caption(pd.DataFrame(headroom_rows(found)), caption, "headroom")
    if asked:
        src, dst, bit_rate = asked
        run = network_changes(run, request)
        run = with_demand(run, nodes[src], nodes[dst], bit_rate, request)
        state.go(run, request or 0, view=None)
        st.rerun()


def _choose_time(run: Run) -> int | None:
    """The viewer's request, or None for time 0."""
    scenario, number = run.open_scenario(), state.request()
    if not (scenario.load or run.trace):
        return None
    names = {"start": "At time 0, before any traffic", "now": f"Just before request {number:,}"}
    usual = "start" if scenario.lightpaths else "now"
    when = fields.select("When", "when", names, usual, format_func=names.__getitem__, width=260)
    return number if when == "now" else None


def _demand_fields(found: Headroom) -> tuple[int, int, float] | None:
    """The demand, if its button was just pressed. The tightest pair comes up first."""
    labels, tightest = found.network.topology.labels, found.pairs()[0]
    src = labels.index(fields.select("From", "src", labels, labels[tightest[0]], width=180))
    dst = labels.index(fields.select("To", "dst", labels, labels[tightest[1]], width=180))
    usual = found.sold[len(found.sold) // 2]
    bit_rate = transport.bit_rate_input(f"demand_{state.run().scenario}", usual)
    pressed = st.button("Can it be carried?", type="primary", disabled=src == dst)
    return (src, dst, bit_rate) if pressed and src != dst else None
