"""Bring your own: files and settings on the left, and what was understood on the right."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import streamlit as st

from ui import background, show, state
from ui.uploads import TABLES, upload
from xrlcore import limits
from xrlcore.network.readers import NAMES, SUFFIXES, read_topology
from xrlcore.network.templates import TEMPLATES
from xrlcore.network.topology import Topology
from xrlcore.pipeline.own_data.preview import Preview, preview
from xrlcore.plots.explorer import describe
from xrlcore.plots.network_map import network_map
from xrlcore.serving import Place
from xrlcore.sim.load_search import HIGHEST_BLOCKING, LOWEST_BLOCKING
from xrlcore.text import escape_markdown, percent

_TRAFFIC = {"demands": "As in the network's own demands", "uniform": "Even between all pairs"}
_BIT_RATES = ("25..100", "100/200/400/800", "100:4/200:3/400:2/800:1")
_MODULATIONS = {"default": "16QAM to BPSK", "optical-rl-gym": "64QAM to BPSK (Optical RL-Gym)"}


def template_downloads() -> None:
    with st.popover("Templates", icon=":material/download:"):
        st.caption("Small examples that work together. Replace their rows with yours.")
        for name, content in TEMPLATES.items():
            st.download_button(name, content, name, on_click="ignore", type="tertiary")


def own_network() -> None:
    if state.view_only():
        st.info(
            "This dashboard is view-only, so uploads are off. Run `xrl dashboard` on your own "
            "machine to bring your network."
        )
        return
    form, result = st.columns([5, 6], gap="large")
    with form:
        source, default_km = _network()
    with result:
        heading, outcome = st.container(), st.container()
        key = "topology", source, default_km
        topology = background.later(key, "Reading", lambda _: read_topology(source, default_km))
    with form:
        keys, blocking = _traffic(topology)
        keys |= _spectrum()
        trace, agent = _attachments()
    if topology is None:
        return
    heading.markdown(f"#### {escape_markdown(topology.name)}: {describe(topology)}")
    with outcome:
        found = background.later(
            (key, *keys.items(), blocking, trace, agent),
            "Finding the routes and the load",
            lambda progress: preview(topology, keys, blocking, trace, agent, progress),
        )
        if found:
            _outcome(found)
    with result:
        with st.container(width=560):
            show.picture(network_map(topology, [0.65] * len(topology.links)), "own_map")
        notes([*topology.notes, *(found.notes if found else ())])


def notes(lines: Iterable[str]) -> None:
    if text := "\n".join(f"- {escape_markdown(line)}" for line in lines):
        st.markdown(text)


def _network() -> tuple[str | Path, float | None]:
    file = upload(
        "Your topology",
        "topology",
        SUFFIXES,
        "An edge list (CSV or xlsx), GML, GraphML, node-link JSON, SNDlib, GNPy or Optical RL-Gym.",
    )
    left, right = st.columns(2)
    name = left.selectbox(
        "Or a public network", NAMES, NAMES.index("germany50"), key="public", disabled=bool(file)
    )
    default_km = right.number_input(
        "Length where unknown (km)",
        0.001,
        limits.MAX_KM,
        None,
        10.0,
        "%g",
        key="default_km",
        placeholder="never guessed",
        help="`default_km`: for links with neither a stated length nor coordinates.",
    )
    return file or name, default_km


def _traffic(topology: Topology | None) -> tuple[dict[str, Any], float | None]:
    about = "A matrix with a row for each source, or a list of source, target and weight."
    file = upload("Your traffic (optional)", "traffic", (*TABLES, ".xml"), about)
    left, right = st.columns(2)
    options = list(_TRAFFIC) if topology and topology.demands else ["uniform"]
    pattern = left.selectbox("Or spread it", options, 0, _TRAFFIC.__getitem__, disabled=bool(file))
    about = "Or type your own: a mix such as `100/400`, weights as in `100:3/400:1`, or a range."
    rates = right.selectbox(
        "Bit rates (Gb/s)", _BIT_RATES, key="bit_rates", help=about, accept_new_options=True
    )
    keys = {"traffic": file or pattern, "bit_rates": rates}

    left, right = st.columns(2)
    if left.selectbox("Load", ("Find it for me", "I know it"), key="load_mode") == "I know it":
        load = right.number_input("Erlang", 0.001, limits.MAX_LOAD, 500.0, 50.0, "%g", key="load")
        return {**keys, "load": load}, None
    lowest, highest = 100 * LOWEST_BLOCKING, 100 * HIGHEST_BLOCKING
    about = "The share of requests that ksp-ff, the usual first-fit heuristic, should reject."
    blocking = right.number_input(
        "Blocking to aim for (%)", lowest, highest, 1.0, 0.5, "%g", key="blocking", help=about
    )
    return keys, blocking / 100


def _spectrum() -> dict[str, Any]:
    keys: dict[str, Any] = {}
    with st.expander("Spectrum, modulation and routes"):
        left, right = st.columns(2)
        keys["slots"] = left.number_input("Slots a link", 1, limits.MAX_SLOTS, 320, key="slots")
        keys["spectrum"] = right.selectbox("Spectrum", ("shared", "per-direction"))
        keys["k"] = left.number_input("Routes a pair", 1, limits.MAX_K, 5, key="k")
        keys["route_order"] = right.selectbox("Shortest by", ("km", "hops"))
        keys["guard_slots"] = left.number_input("Guard slots", 0, limits.MAX_SLOTS, 1)
        keys["max_km"] = right.number_input(
            "Reach limit (km)", 1.0, limits.MAX_KM, None, 100.0, "%g", placeholder="none"
        )
        table = st.selectbox("Modulation formats", list(_MODULATIONS), 0, _MODULATIONS.__getitem__)
        file = upload("Or your own formats", "modulations", TABLES, "Columns name, bits and reach.")
        keys["modulations"] = file or table
        about = "A column `nodes`, such as `A|C|B`. They take the place of the shortest routes."
        keys["routes"] = upload("Your routes", "routes", TABLES, about)
    return keys


def _attachments() -> tuple[Path | None, Path | None]:
    with st.expander("A recorded trace, or a trained agent"):
        about = "Columns arrival, holding, src, dst and bit_rate. Times are numbers or timestamps."
        trace = upload("Your trace", "trace", TABLES, about, large=True)
        about = (
            "A PPO or MaskablePPO zip from Stable-Baselines3. Choose the network, spectrum and "
            "routes that it was trained on. Nothing in the zip is run."
        )
        return trace, upload("Your agent", "agent", (".zip",), about)


def _outcome(found: Preview) -> None:
    mean, low, high = found.evaluation.interval
    st.markdown(
        f"At **{found.scenario.load:,g} Erlang**, ksp-ff blocks **{percent(mean)}** of random "
        f"requests (95% interval {percent(low)} to {percent(high)})."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Save as", found.scenario.topology.name, max_chars=60, width=210)
        if st.button("Open in Live", icon=":material/play_circle:", type="primary", key="to_live"):
            state.open_page("live", Place(found.save(name)))
        if st.button("Train agents on it", icon=":material/science:", key="to_studies"):
            state.open_page("studies", Place(found.save(name)))
