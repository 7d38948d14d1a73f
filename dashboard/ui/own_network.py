"""Bring your own: files and settings on the left, and what was understood on the right."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import streamlit as st

from ui import background, fields, show, state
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
from xrlcore.plots.pictures.network_map import network_map
from xrlcore.serving import Place
from xrlcore.sim.facts import describe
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
    form, result = fields.form("own").columns([5, 6], gap="large")
    with form:
        source, default_km = _network()
    with result:
        heading, outcome = st.container(), st.container()
        buttons = st.container(horizontal=True, vertical_alignment="bottom")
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
        asked = key, *values.items()
        found = background.later(
            asked,
            "Finding the routes and the load",
            lambda progress: preview(topology, values, progress),
        )
        if found:
            st.markdown(found.headline)
    with buttons:
        _save(topology, asked, found)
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


def _select(label: str, key: str, options: Iterable[Any], **extra: Any) -> Any:
    """Like the uploads, the settings outlast a visit to another page."""
    return st.selectbox(label, list(options), key=key, persist_state="session", **extra)


def _number(key: str, initial: float | None, low: float, high: float, **extra: Any) -> Any:
    """A whole number if `low` is one. With no `initial` value, it may stay empty."""
    extra.setdefault("format", "%d" if isinstance(low, int) else "%g")
    return fields.number_input(
        LABELS[key],
        key,
        initial,
        min_value=low,
        max_value=high,
        required=initial is not None,
        persist_state="session",
        **extra,
    )


def _network() -> tuple[str | Path, float | None]:
    file = _file("topology")
    left, right = st.columns(2)
    with left:
        first = NAMES.index("germany50")
        name = _select("Or a public network", "public", NAMES, index=first, disabled=bool(file))
    with right:
        about = "For links with neither a stated length nor coordinates."
        default_km = _number(
            "default_km",
            None,
            0.001,
            limits.MAX_KM,
            step=10.0,
            placeholder="never guessed",
            help=about,
        )
    return file or name, default_km


def _traffic(topology: Topology | None) -> dict[str, Any]:
    file, choices = _file("traffic"), traffic_choices(topology)
    left, right = st.columns(2)
    with left:
        key = f"pattern_{len(choices)}"  # a network's own demands come first, once it is read
        pattern = _select(
            "Or spread it", key, choices, format_func=choices.get, disabled=bool(file)
        )
    with right:
        about = "Or type your own: a mix as in `100/400`, weights as in `100:3/400:1`, or a range."
        rates = _select(
            LABELS["bit_rates"], "bit_rates", BIT_RATE_CHOICES, help=about, accept_new_options=True
        )
    return {"traffic": file or pattern, "bit_rates": rates}


def _load() -> dict[str, float]:
    left, right = st.columns(2)
    with left:
        is_known = _select("Load", "load_mode", ("Find it for me", "I know it")) == "I know it"
    with right:
        if is_known:
            return {"load": _number("load", 500.0, 0.001, limits.MAX_LOAD, step=50.0)}
        lowest, highest = 100 * LOWEST_BLOCKING, 100 * HIGHEST_BLOCKING
        about = "The share of requests that the best first-fit heuristic should reject."
        return {"blocking": _number("blocking", 1.0, lowest, highest, step=0.5, help=about) / 100}


def _spectrum() -> dict[str, Any]:
    keys: dict[str, Any] = {}
    with st.expander("Spectrum, modulation and routes"):
        left, right = st.columns(2)
        with left:
            keys["slots"] = _number("slots", 320, 1, limits.MAX_SLOTS)
            keys["k"] = _number("k", 5, 1, limits.MAX_K)
            usual = "1, or 0 with transceivers"
            keys["guard_slots"] = _number(
                "guard_slots", None, 0, limits.MAX_SLOTS, placeholder=usual
            )
        with right:
            keys["spectrum"] = _select(LABELS["spectrum"], "spectrum", ("shared", "per-direction"))
            keys["route_order"] = _select(LABELS["route_order"], "route_order", ("km", "hops"))
            keys["max_km"] = _number(
                "max_km", None, 1.0, limits.MAX_KM, step=100.0, placeholder="none"
            )
        formats = MODULATION_CHOICES
        table = _select("Modulation formats", "formats", formats, format_func=formats.get)
        keys["modulations"] = _file("modulations") or table
        keys["routes"] = _file("routes")
    return keys


def _real_network() -> dict[str, Any]:
    with st.expander("Transceivers, fibres and what is lit"):
        keys: dict[str, Any] = {key: _file(key) for key in REAL_NETWORK_FILES}
        left, right = st.columns(2)
        unset = {"step": 0.5, "placeholder": "none, or GNPy's"}
        with left:
            keys["slot_ghz"] = _select(LABELS["slot_ghz"], "slot_ghz", (12.5, 6.25))
            keys["margin_db"] = _number("margin_db", None, 0.0, 100.0, **unset)
        with right:
            keys["start_thz"] = _number(
                "start_thz", 191.325, 100.0, 400.0, step=0.0125, format="%.5f"
            )
            keys["add_drop_gsnr_db"] = _number("add_drop_gsnr_db", None, 0.0, 100.0, **unset)
    return keys


def _files(title: str, *keys: str) -> dict[str, Any]:
    with st.expander(title):
        return {key: _file(key) for key in keys}


def _save(topology: Topology, asked: object, found: Preview | None) -> None:
    """A click that comes with a newly typed value waits for that value's preview."""
    key = f"save_as_{topology.name}"
    name = st.text_input(
        "Save as", topology.name, max_chars=60, key=key, persist_state="session", width=210
    )
    if st.button("Open in Live", icon=":material/play_circle:", type="primary", key="to_live"):
        st.session_state.wish = asked, "live"
    if st.button("Train agents on it", icon=":material/science:", key="to_studies"):
        st.session_state.wish = asked, "studies"
    if found:
        wished_for, page = st.session_state.pop("wish", (None, ""))
        if wished_for == asked:
            state.open_page(page, Place(found.save(name)))
