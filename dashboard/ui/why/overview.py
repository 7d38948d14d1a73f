"""Many decisions at once, in a table that can be searched."""

from __future__ import annotations

from functools import partial

import pandas as pd
import streamlit as st

from ui import fields, show, state
from ui.background import later
from xrlcore.diagnosis import decisions
from xrlcore.diagnosis.conduct.early import MISTAKES, early_examples
from xrlcore.diagnosis.text.decisions import readable, table_sentence
from xrlcore.diagnosis.text.labels import words
from xrlcore.diagnosis.text.what_if import early_note
from xrlcore.limits import MAX_BIT_RATE
from xrlcore.pipeline.runs import Run
from xrlcore.plots.theme import VERDICT_LABELS
from xrlcore.sim.replay import Replay


def choose_stretch(replay: Replay, number: int) -> range:
    """The stretch that holds the viewer's request, with buttons to move to its neighbours."""
    stretch = decisions.stretch_around(replay, number)
    for label, icon, target in (
        ("Earlier", "chevron_left", stretch.start - 1),
        ("Later", "chevron_right", stretch.stop),
    ):
        st.button(
            label,
            on_click=state.go,
            args=(None, target),
            icon=f":material/{icon}:",
            disabled=not 0 <= target < replay.length,
        )
    warm_up = " (the warm-up)" if stretch.start < replay.warm_up else ""
    st.caption(f"Requests {stretch.start:,} to {stretch.stop - 1:,}{warm_up}")
    return stretch


def _table(run: Run, stretch: range) -> pd.DataFrame | None:
    if note := early_note(run):
        st.caption(f":orange-badge[early] {note}")
    read = partial(decisions.decision_table, run.replay(), stretch.start, len(stretch))
    return later(("decisions", run.replay(), stretch), "Finding each rejection's cause", read)


def show_decisions(run: Run, stretch: range) -> None:
    if (table := _table(run, stretch)) is None:
        return
    network = run.open_policy().network
    st.markdown(table_sentence(table))
    found = _filters(table, network.topology.labels)
    if found.empty:
        st.info("No decision here passes these filters. Clear one, or try later requests.")
    else:

        def open_row() -> None:
            for row, _ in st.session_state.table_decisions["selection"]["cells"]:
                state.go(request=int(found["request"].iloc[row]), view=None)

        show.table(
            readable(network, found),
            f"{len(found):,} of {len(table):,} decisions. **Click a row to see why.** The cause "
            "and bottleneck are those of the route picked, or of Route 1 when none had room.",
            "decisions",
            on_select=open_row,
            selection_mode="single-cell",
            height=420,
        )
    _offer_early_agents(run, set(table["verdict"]))


def _offer_early_agents(run: Run, seen: set[str]) -> None:
    key = "early", run.replay()
    examples = later(key, "Trying early checkpoints", lambda _: early_examples(run), quick=True)
    with st.container(horizontal=True):
        for verdict, mistake in MISTAKES.items():
            if verdict not in seen and examples and verdict in examples:
                st.button(
                    f"See an early agent that {mistake}",
                    on_click=state.switch,
                    args=(run.vary(policy=examples[verdict]), state.place().request),
                    icon=":material/school:",
                )


def _filters(table: pd.DataFrame, labels: tuple[str, ...]) -> pd.DataFrame:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        verdicts = fields.several(
            "Verdict",
            "verdict",
            VERDICT_LABELS,
            [verdict for verdict in VERDICT_LABELS if verdict != "accepted"],
            st.pills,
            selection_mode="multi",
            format_func=VERDICT_LABELS.__getitem__,
        )
        causes = fields.several(
            "Cause", "cause", decisions.TABLE_CAUSES, format_func=words, placeholder="any"
        )
        nodes = fields.several(
            "Between",
            "between",
            range(len(labels)),
            format_func=labels.__getitem__,
            placeholder="any nodes",
            max_selections=2,
        )
        low, high = (
            fields.number(
                label, key, None, 0.0, MAX_BIT_RATE, format="%g", placeholder=f"{rate:g}", width=110
            )
            for label, key, rate in (
                ("From Gb/s", "min_gbps", table["bit_rate"].min()),
                ("To Gb/s", "max_gbps", table["bit_rate"].max()),
            )
        )
    rates = low or 0, float("inf") if high is None else high
    return decisions.search(table, verdicts, causes, nodes, rates)
