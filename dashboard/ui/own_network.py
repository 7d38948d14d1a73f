"""Bring your own: files and settings on the left, and what was understood on the right."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import streamlit as st

from ui import background, show, state
from ui.uploads import upload
from xrlcore import limits
from xrlcore.network.readers import NAMES
from xrlcore.network.tables.templates import TEMPLATES
from xrlcore.network.topology import Topology
from xrlcore.pipeline.own_data.form import (
    BIT_RATE_CHOICES,
    FILES,
    LABELS,
    MODULATION_CHOICES,
    REAL_NETWORK_FILES,
    traffic_choices,
)
from xrlcore.pipeline.own_data.preview import Preview, all_notes, own_topology, preview
from xrlcore.plots.explorer import describe
from xrlcore.plots.network_map import network_map
from xrlcore.serving import Place
from xrlcore.sim.load_search import HIGHEST_BLOCKING, LOWEST_BLOCKING
from xrlcore.text import escape_markdown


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
        topology = background.later(key, "Reading", lambda _: own_topology(source, default_km))
    with form:
        values: dict[str, Any] = {"topology": source, "default_km": default_km}
        values |= _traffic(topology) | _load() | _spectrum() | _real_network()
        values |= _files("A recorded trace, or a trained agent", "trace", "agent")
    if topology is None:
        return
    heading.markdown(f"#### {escape_markdown(topology.name)}: {describe(topology)}")
    with outcome:
        found = background.later(
            (key, *values.items()),
            "Finding the routes and the load",
            lambda progress: preview(topology, values, progress),
        )
        if found:
            _outcome(found)
    with result:
        with st.container(width=560):
            show.picture(network_map(topology, [0.65] * len(topology.links)), "own_map")
        notes(all_notes(topology, found))


def notes(lines: Iterable[str]) -> None:
    if text := "\n".join(f"- {escape_markdown(line)}" for line in lines):
        st.markdown(text)


def _file(key: str) -> Path | None:
    field = FILES[key]
    return upload(field.label, key, field.suffixes, field.about, field.large)


def _network() -> tuple[str | Path, float | None]:
    file = _file("topology")
    left, right = st.columns(2)
    name = left.selectbox(
        "Or a public network", NAMES, NAMES.index("germany50"), key="public", disabled=bool(file)
    )
    default_km = right.number_input(
        LABELS["default_km"],
        0.001,
        limits.MAX_KM,
        None,
        10.0,
        "%g",
        key="default_km",
        placeholder="never guessed",
        help="For links with neither a stated length nor coordinates.",
    )
    return file or name, default_km


def _traffic(topology: Topology | None) -> dict[str, Any]:
    file, choices = _file("traffic"), traffic_choices(topology)
    left, right = st.columns(2)
    pattern = left.selectbox("Or spread it", choices, 0, choices.__getitem__, disabled=bool(file))
    about = "Or type your own: a mix such as `100/400`, weights as in `100:3/400:1`, or a range."
    rates = right.selectbox(
        LABELS["bit_rates"], BIT_RATE_CHOICES, key="bit_rates", help=about, accept_new_options=True
    )
    return {"traffic": file or pattern, "bit_rates": rates}


def _load() -> dict[str, float]:
    left, right = st.columns(2)
    if left.selectbox("Load", ("Find it for me", "I know it"), key="load_mode") == "I know it":
        most = limits.MAX_LOAD
        load = right.number_input(LABELS["load"], 0.001, most, 500.0, 50.0, "%g", key="load")
        return {"load": load}
    lowest, highest = 100 * LOWEST_BLOCKING, 100 * HIGHEST_BLOCKING
    about = "The share of requests that ksp-ff, the usual first-fit heuristic, should reject."
    blocking = right.number_input(
        LABELS["blocking"], lowest, highest, 1.0, 0.5, "%g", key="blocking", help=about
    )
    return {"blocking": blocking / 100}


def _spectrum() -> dict[str, Any]:
    keys: dict[str, Any] = {}
    with st.expander("Spectrum, modulation and routes"):
        left, right = st.columns(2)
        keys["slots"] = left.number_input(LABELS["slots"], 1, limits.MAX_SLOTS, 320, key="slots")
        keys["spectrum"] = right.selectbox(LABELS["spectrum"], ("shared", "per-direction"))
        keys["k"] = left.number_input(LABELS["k"], 1, limits.MAX_K, 5, key="k")
        keys["route_order"] = right.selectbox(LABELS["route_order"], ("km", "hops"))
        keys["guard_slots"] = left.number_input(
            LABELS["guard_slots"],
            0,
            limits.MAX_SLOTS,
            None,
            placeholder="1, or 0 with transceivers",
            key="guard_slots",
        )
        keys["max_km"] = right.number_input(
            LABELS["max_km"], 1.0, limits.MAX_KM, None, 100.0, "%g", placeholder="none"
        )
        formats = MODULATION_CHOICES
        table = st.selectbox("Modulation formats", formats, 0, formats.__getitem__)
        keys["modulations"] = _file("modulations") or table
        keys["routes"] = _file("routes")
    return keys


def _real_network() -> dict[str, Any]:
    with st.expander("Transceivers, fibres and what is lit"):
        keys: dict[str, Any] = {key: _file(key) for key in REAL_NETWORK_FILES}
        left, right = st.columns(2)
        keys["slot_ghz"] = left.selectbox(LABELS["slot_ghz"], (12.5, 6.25), key="slot_ghz")
        keys["start_thz"] = right.number_input(
            LABELS["start_thz"], 100.0, 400.0, 191.325, 0.0125, "%.5f", key="start_thz"
        )
        for key, column in (("margin_db", left), ("add_drop_gsnr_db", right)):
            keys[key] = column.number_input(
                LABELS[key], 0.0, 100.0, None, 0.5, "%g", key=key, placeholder="none, or GNPy's"
            )
    return keys


def _files(title: str, *keys: str) -> dict[str, Any]:
    with st.expander(title):
        return {key: _file(key) for key in keys}


def _outcome(found: Preview) -> None:
    st.markdown(found.headline)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Save as", found.scenario.topology.name, max_chars=60, width=210)
        if st.button("Open in Live", icon=":material/play_circle:", type="primary", key="to_live"):
            state.open_page("live", Place(found.save(name)))
        if st.button("Train agents on it", icon=":material/science:", key="to_studies"):
            state.open_page("studies", Place(found.save(name)))
