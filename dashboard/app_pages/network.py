"""Network: explore a topology and its routes, or bring your own."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ui import show, state
from ui.own_network import notes, own_network, template_downloads
from ui.run_bar import run_bar
from xrlcore.limits import MAX_BIT_RATE
from xrlcore.plots.explorer import describe, explorer, link_table, route_table, scenario_facts
from xrlcore.plots.theme import route_colour
from xrlcore.sim.scenario import Scenario
from xrlcore.sim.traffic import pair_weights
from xrlcore.text import escape_markdown, plural


def choose_request(scenario: Scenario) -> tuple[int, int, float]:
    """At first the busiest pair, at the highest bit rate."""
    labels = scenario.topology.labels
    busiest = divmod(int(pair_weights(scenario).argmax()), len(labels))
    src, dst = (
        st.selectbox(
            label,
            range(len(labels)),
            node,
            labels.__getitem__,
            key=f"{label}_{hash(labels)}",
            width=190,
        )
        for label, node in zip(("From", "To"), busiest, strict=True)
    )
    highest = max(1.0, *(rate for rate, _ in scenario.bit_rates))
    rate = st.number_input("Bit rate (Gb/s)", 1e-3, MAX_BIT_RATE, highest, 25.0, "%g", width=150)
    return src, dst, rate


def explore(bar: DeltaGenerator) -> None:
    scenario = state.run().open_scenario()
    topology = scenario.topology
    with bar:
        run_bar(policy=False, traffic=False)
        with st.spinner("Finding the routes"):
            network = scenario.network()
        src, dst, bit_rate = choose_request(scenario)
    routes = network.candidates(src, dst)
    ends = " to ".join(escape_markdown(topology.labels[node]) for node in (src, dst))

    picture, facts = st.columns([7, 3], gap="medium")
    shown = list(range(min(len(routes), 5)))  # later routes share a colour
    if routes:
        lengths = " to ".join(dict.fromkeys(f"{f(r.km for r in routes):,.0f}" for f in (min, max)))
        facts.markdown(f"#### {ends}: {plural(len(routes), 'route')} of {lengths} km")
        rows = route_table(topology, routes, bit_rate)
        colours = [f"color: {route_colour(x)}; font-weight: bold" for x in rows.index]
        picked = show.table(
            rows,
            "The routes that a policy chooses among. A longer one needs a sturdier modulation, "
            "and so more slots. Tick rows to draw those instead of the first five.",
            "routes",
            key=f"routes_{src}_{dst}_{len(routes)}",
            data=rows.style.apply(lambda _: colours, subset="Route").format(
                precision=0, thousands=",", na_rep="–"
            ),
            column_config={
                name: st.column_config.Column(width=640 if name == "Through" else 100)
                for name in rows
            },
            on_select="rerun",
        )
        shown = picked.selection.rows or shown
    else:
        facts.info("Choose two different nodes." if src == dst else f"No route leads from {ends}.")
    with picture:
        st.iframe(explorer(topology, {x: routes[x] for x in shown}), height=440)
    with facts:
        st.caption("Scroll to zoom, drag to move, and double-click to fit. Lengths are in km.")
        st.markdown(f"**{escape_markdown(topology.name)}** has {describe(topology)}.")
        notes(scenario_facts(scenario))
    with st.expander("All links, and how the files were read"):
        notes(state.run().file_notes())
        show.table(link_table(topology), "The download reads back as a topology.", "links")


bar = st.container(horizontal=True, vertical_alignment="bottom")
with bar:
    view = show.views(["Explore", "Bring your own"])
if view == "Explore":
    explore(bar)
else:
    with bar:
        template_downloads()
    own_network()
