"""A viewer's place: a run and a request number, kept in the URL.

The session holds a copy, which outlives a page switch. Everything else is derived from it.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NoReturn
from urllib.parse import urlencode

import streamlit as st

from xrlcore.errors import InputError, unknown
from xrlcore.pipeline.runs import Run
from xrlcore.serving import RUN_PARAMETERS, Place, Served, from_query, is_loopback, to_query
from xrlcore.text import escape_markdown

if TYPE_CHECKING:
    from xrlcore.sim.replay import Moment

PAGE_PARAMETERS = ("view", "versus")


def sync() -> None:
    """Take the place from the URL, or put it back there after a page switch has cleared it."""
    for key in st.query_params:
        if key not in (*RUN_PARAMETERS, *PAGE_PARAMETERS):
            raise unknown("URL parameter", key, (*RUN_PARAMETERS, *PAGE_PARAMETERS))
    if "place" in st.session_state and (not _query() or _query() == to_query(place())):
        _write(place())
    else:
        st.session_state.place = from_query(_query())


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


def go(run: Run | None = None, request: int | None = None) -> None:
    """Move to another run, another request, or both. Call it from a widget's callback."""
    here = place()
    _write(Place(run or here.run, here.request if request is None else request))


def start(run: Run) -> None:
    """Move to the beginning of a run."""
    _write(Place(run))


def change_run(**changes: Any) -> None:
    go(replace(run(), **changes))


def open_page(page: str, to: Place | None = None, view: str | None = None) -> NoReturn:
    """Switch page, and perhaps place. Call it from a page's body, not from a callback."""
    st.session_state.place = to = to or place()
    st.switch_page(f"app_pages/{page}.py", query_params=link_query(to, view))


def link_query(to: Place | None = None, view: str | None = None) -> dict[str, Any]:
    """The `query_params` of an `st.page_link` to a place."""
    return {**to_query(to or place()), **({"view": view} if view else {})}


def url(page: str, to: Place | None = None) -> str:
    """An address that reopens this place, on this server."""
    base = st.context.url or "http://localhost:8501"
    if base.rpartition("/")[2] in (
        "home",
        "live",
        "why",
        "compare",
        "explain",
        "network",
        "studies",
    ):
        base = base.rpartition("/")[0]
    query = urlencode(to_query(to or Place(run(), request())), doseq=True, safe=":@")
    return f"{base.rstrip('/')}/{page}?{query}"


def moment(to: Place | None = None) -> Moment:
    """The decision at a place, with progress if it takes a long replay to get there."""
    to = to or Place(run(), request())
    slot, number = st.empty(), request() if to.request is None else to.request
    if not st.session_state.get("simulator_ready"):
        slot.info("Starting the simulator. The very first start compiles it, in a few seconds.")

    def progress(done: float) -> None:
        slot.progress(done, f"Replaying to request {number:,}")

    found = to.run.replay().moment(number, progress)
    st.session_state.simulator_ready = True
    slot.empty()
    return found


def view_only() -> bool:
    """Beyond loopback, viewers may not upload or start jobs unless the owner allows it."""
    return not (is_loopback(st.get_option("server.address")) or Served.current().allow_jobs)


def _query() -> dict[str, list[str]]:
    return {key: st.query_params.get_all(key) for key in RUN_PARAMETERS if key in st.query_params}


def _write(to: Place) -> None:
    st.session_state.place = to
    if _query() != to_query(to):
        kept = {key: st.query_params[key] for key in PAGE_PARAMETERS if key in st.query_params}
        st.query_params.from_dict({**to_query(to), **kept})
