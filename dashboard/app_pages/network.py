"""Network: explore a topology and its routes, or bring your own."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ui import fields, show
from ui.own_network import notes, own_network, template_downloads
from ui.run_bar import run_bar
from xrlcore.limits import MAX_BIT_RATE
from xrlcore.network.readers import NAMES, read_topology
from xrlcore.plots.pictures.explorer import explorer
from xrlcore.plots.pictures.spectrum import MOST_INVENTORY_LINKS, inventory_heatmap
from xrlcore.plots.theme import route_colour
from xrlcore.report.network import GSNR_COLUMN, link_table, route_table
from xrlcore.sim.facts import describe, real_network_facts, scenario_facts
from xrlcore.sim.scenario import Scenario
from xrlcore.sim.traffic import pair_weights
from xrlcore.text import escape_markdown, plural, span


@st.cache_resource
def public_network(name: str) -> Scenario:
    return Scenario.build(topology=read_topology(name), load=1)


def choose_request(scenario: Scenario) -> tuple[int, int, float]:
    """At first the busiest pair, at the highest bit rate."""
    labels = scenario.topology.labels
    first, second = divmod(int(pair_weights(scenario).argmax()), len(labels))
    src = fields.select("From", "src", labels, labels[first], width=165)
    dst = fields.select("To", "dst", labels, labels[second], width=165)
    highest = max(1.0, *(rate for rate, _ in scenario.bit_rates))
    rate = fields.number("Gb/s", "gbps", highest, 1e-3, MAX_BIT_RATE, format="%g", width=100)
    return labels.index(src), labels.index(dst), rate


def show_inventory(scenario: Scenario) -> None:
    st.markdown("#### What is lit at the start", anchors=False)
    show.picture(inventory_heatmap(scenario), "inventory")
    caption = "Each bar is a lightpath; hover for its name. Hatched spectrum is reserved."
    if len(scenario.topology.links) > MOST_INVENTORY_LINKS:
        caption += f" These are the {MOST_INVENTORY_LINKS} fullest links."
    st.caption(caption)


def explore(bar: DeltaGenerator) -> None:
    with bar:
        run = run_bar(policy=False, traffic=False)
        public = fields.select(
            "Network", "network", ["", *NAMES], format_func=lambda n: n or "the study's", width=160
        )
        scenario = public_network(public) if public else run.open_scenario()
        with st.spinner("Finding the routes"):
            network = scenario.network()
        src, dst, bit_rate = choose_request(scenario)
    topology = scenario.topology
    routes = network.candidates(src, dst)
    ends = " to ".join(escape_markdown(topology.labels[node]) for node in (src, dst))

    picture, facts = st.columns([7, 3], gap="medium")
    shown: list[int] = []
    if routes:
        lengths = span((route.km for route in routes), ",.0f")
        facts.markdown(f"#### {ends}: {plural(len(routes), 'route')} of {lengths} km")
        with facts:
            numbers = range(1, len(routes) + 1)
            first = numbers[:5]  # later routes share a colour
            shown = fields.several(
                "Draw routes", "routes", numbers, first, st.pills, selection_mode="multi"
            )
        rows = route_table(scenario, routes, bit_rate)
        colours = [f"color: {route_colour(x)}; font-weight: bold" for x in rows.index]
        show.table(
            rows,
            "The routes that a policy chooses among. A longer one needs a sturdier modulation, "
            "and so more slots.",
            "routes",
            data=rows.style.apply(lambda _: colours, subset="Route").format(
                {GSNR_COLUMN: "{:.1f}"}, precision=0, thousands=",", na_rep="–"
            ),
            column_config={
                name: st.column_config.Column(width={"Through": 560, "Mode": 160}.get(name, 95))
                for name in rows
            },
        )
    else:
        facts.info("Choose two different nodes." if src == dst else f"No route leads from {ends}.")
    with picture:
        st.iframe(explorer(topology, {x - 1: routes[x - 1] for x in shown}), height=440)
    with facts:
        st.caption(
            "Scroll to zoom, drag to move, and double-click to fit. Lengths are in km; "
            "hover over a link for one that is left out."
        )
        st.markdown(f"**{escape_markdown(topology.name)}** has {describe(topology)}.")
        notes(scenario_facts(scenario, with_traffic=not public))
    if scenario.lightpaths or scenario.reserved:
        show_inventory(scenario)
    with st.expander("All links, what is on them, and how the files were read"):
        notes(topology.notes if public else [*real_network_facts(scenario), *run.file_notes()])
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
