"""A viewer's whole state, kept in the URL: a run, a request number, and the pages' choices.

The session holds a copy, because Streamlit clears the URL on a page switch. `shell.js` makes one
history entry of all that a click or a key changes in the URL.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NoReturn
from urllib.parse import urlencode

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from xrlcore.errors import InputError, unknown
from xrlcore.pipeline.runs import Run
from xrlcore.policies.registry import HEURISTICS
from xrlcore.serving import RUN_PARAMETERS, Place, Served, from_query, is_loopback, to_query
from xrlcore.text import escape_markdown

if TYPE_CHECKING:
    from xrlcore.sim.replay import Moment

Query = dict[str, list[str]]

# Every choice that a URL may hold, by what it lasts for.
CHOICES = {
    "view": "page",
    # Live
    "versus": "scenario",
    "speed": "visit",
    # Why
    "route": "decision",
    "why": "decision",
    "why_not": "decision",
    "fork": "decision",
    "option": "decision",
    "unfolded": "page",
    "when": "scenario",
    "surrogate": "visit",
    "verdict": "visit",
    "cause": "visit",
    "between": "scenario",
    "min_gbps": "scenario",
    "max_gbps": "scenario",
    # Assess
    "blocking": "visit",
    "against": "scenario",
    # Compare
    "appendix": "page",
    "agent": "scenario",
    "family": "visit",
    "rules": "visit",
    # Explain
    "plot": "visit",
    "by": "decision",
    "target": "visit",
    "action": "scenario",
    "towards": "decision",
    "feature": "scenario",
    "features": "visit",
    "by_route": "visit",
    # Network
    "network": "scenario",
    "src": "scenario",
    "dst": "scenario",
    "gbps": "scenario",
    "routes": "scenario",
}


def sync(page: str) -> None:
    """Take the state from the URL, or put it back there if the URL is empty or out of date."""
    session, query = st.session_state, _url_query()
    for key in query:
        if key not in RUN_PARAMETERS and key not in CHOICES:
            raise unknown("URL parameter", key, [*RUN_PARAMETERS, *CHOICES])
    context = get_script_run_ctx()
    went_back = bool(context and context.is_history_navigation)
    switched = page != session.get("page")
    session.page = page
    if switched or went_back:
        session.playing, session.url_before, session.left_behind = False, None, None
    # A page switch empties the URL, and a quick second click leaves the browser before the first
    # one's URL has arrived there.
    is_out_of_date = not went_back and query in ({}, session.get("url_before"))
    if "place" in session and is_out_of_date:
        _write(place(), _choices_at(place(), same_page=not switched))
    elif "place" not in session or query != {**to_query(place()), **session.choices}:
        session.place = from_query(query)
        session.choices = {key: values for key, values in query.items() if key in CHOICES}


@contextmanager
def messages() -> Iterator[None]:
    """Show bad input as a message with a way out. A fragment needs this too, as a decorator."""
    try:
        yield
    except (InputError, OSError) as error:
        st.error(escape_markdown(error), icon=":material/error:")
        if st.button("Start afresh"):
            st.session_state.clear()
            st.query_params.clear()
            st.rerun()


def place() -> Place:
    found: Place = st.session_state.place
    return found


def run() -> Run:
    return place().run


def request() -> int:
    """The viewer's request number: at first, the one that follows the warm-up."""
    here = place()
    if here.request is not None:
        return here.request
    return 0 if here.run.trace else here.run.open_scenario().warm_up


def chosen(key: str) -> list[str]:
    """A choice as the URL spells it. Empty while it has its default."""
    assert key in CHOICES, f"add {key!r} to state.CHOICES"
    found: list[str] = st.session_state.choices.get(key, [])
    return found


def go(run: Run | None = None, request: int | None = None, **choices: object) -> None:
    """Move to another run or request, or change choices. `None` resets a choice.

    Call it from a widget's callback, or follow it with `st.rerun()`.
    """
    here = place()
    to = Place(run or here.run, here.request if request is None else request)
    _write(to, _choices_at(to, same_page=True, **choices))


def switch(run: Run, request: int | None = None) -> None:
    """Move to another study, policy or traffic; without `request`, to its beginning.

    If that leaves interventions behind, `changes.banner` says so and offers the way back.
    """
    here, to = place(), Place(run, request)
    _write(to, _choices_at(to, same_page=True))
    if len(run.interventions) < len(here.run.interventions):
        st.session_state.left_behind = here


def open_page(page: str, to: Place | None = None, view: str | None = None, **more: Any) -> NoReturn:
    """Switch page, and perhaps place and choices. Call it from a page's body, not a callback."""
    st.session_state.url_before = None
    st.switch_page(f"app_pages/{page}.py", query_params=link_query(to, view, **more))


def link_query(to: Place | None = None, view: str | None = None, **more: Any) -> dict[str, Any]:
    """The `query_params` of an `st.page_link` to a place on another page."""
    to = to or place()
    return {**to_query(to), **_choices_at(to, same_page=False, view=view, **more)}


def url() -> str:
    """An address that reopens this screen, on this server."""
    base = st.context.url or f"http://localhost:8501/{st.session_state.page}"
    query = {**to_query(Place(run(), request())), **st.session_state.choices}
    return f"{base}?{urlencode(query, doseq=True, safe=':@')}"


def moment(to: Place | None = None) -> Moment:
    """The decision at a place, with progress if it takes a long replay to get there."""
    to = to or Place(run(), request())
    slot, number = st.empty(), request() if to.request is None else to.request
    if not st.session_state.get("simulator_ready"):
        slot.info("Starting the simulator. The very first start compiles it, in a few seconds.")

    def progress(done: float) -> None:
        slot.progress(done, f"Replaying to request {number:,}")

    try:
        found = to.run.replay().moment(number, progress)
    finally:
        slot.empty()
    st.session_state.simulator_ready = True
    return found


def view_only() -> bool:
    """Beyond loopback, viewers may not upload or start jobs unless the owner allows it."""
    return not (is_loopback(st.get_option("server.address")) or Served.current().allow_jobs)


def _choices_at(to: Place, same_page: bool, **changes: object) -> Query:
    """The choices that still apply at the new place, with `changes` on top."""
    here = place()
    lasts = {
        "visit": True,
        "page": same_page,
        "scenario": to.run.scenario == here.run.scenario,
        "decision": to.run == here.run and to.request in (here.request, None),
    }
    choices = {
        key: values
        for key, values in st.session_state.choices.items()
        # Every study has the heuristics to compare with.
        if lasts[CHOICES[key]] or (key == "versus" and values[-1] in HEURISTICS)
    }
    for key, value in changes.items():
        if value is None:
            choices.pop(key, None)
        else:
            values = value if isinstance(value, list) else [value]
            choices[key] = [str(each) for each in values] or [""]
    return choices


def _url_query() -> Query:
    return {key: st.query_params.get_all(key) for key in st.query_params}


def _write(to: Place, choices: Query) -> None:
    session, query = st.session_state, {**to_query(to), **choices}
    if to != session.place:
        session.left_behind = None
    session.place, session.choices = to, choices
    if query != _url_query():
        session.url_before = _url_query()
        st.query_params.from_dict(query)
