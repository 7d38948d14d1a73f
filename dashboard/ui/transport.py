"""Live's controls: step, play, jump, and the presenter's interventions."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from ui import fields, state
from xrlcore.errors import InputError
from xrlcore.limits import MAX_BIT_RATE
from xrlcore.network.topology import Topology
from xrlcore.sim.interventions import Intervention, Kind
from xrlcore.text import escape_markdown, plural

SPEEDS = (1, 2, 4, 8)
_SEARCHED, _STRIDE = 200_000, 2_000
_SEARCH_SECONDS = 4  # a slow policy searches less far, and does not hold the page


@contextmanager
def _noticed() -> Iterator[None]:
    """Callbacks run before the page, where `state.messages` cannot catch their errors."""
    try:
        yield
    except (InputError, OSError) as error:
        st.session_state.playing, st.session_state.notice = False, escape_markdown(error)


@_noticed()
def step(by: int = 1) -> None:
    last = state.run().replay().length - 1
    number = min(max(state.request() + by, 0), last)
    if number == last:
        st.session_state.playing = False
    state.go(request=number)


def tick() -> None:
    if st.session_state.get("playing"):
        step()


def seconds_a_frame() -> float:
    """0 while paused."""
    return 1 / st.session_state.speed if st.session_state.get("playing") else 0


def pause() -> None:
    st.session_state.playing = False
    state.go()


@_noticed()
def jump(what: str, find: Callable[[int, int], int | None]) -> None:
    """Pause at the next `what`. `find` takes the first request to try, and how many."""
    st.session_state.playing = False
    state.go(request=search(what, find, state.request() + 1))


def search(what: str, find: Callable[[int, int], int | None], first: int) -> int | None:
    """The first `what` from request `first` on. If there is none, `show_notice` will say so."""
    deadline, searched = time.monotonic() + _SEARCH_SECONDS, 0
    while searched < _SEARCHED and time.monotonic() < deadline:
        if (found := find(first + searched, _STRIDE)) is not None:
            return found
        searched += _STRIDE
    left = min(searched, state.run().replay().length - first)
    none = f"No {what} in the next {plural(left, 'request')}."
    st.session_state.notice = none if left else "This is the last request."
    return None


def find_rejection(start: int, within: int) -> int | None:
    return state.run().replay().find(start, within=within)


def show_notice() -> None:
    if notice := st.session_state.pop("notice", None):
        st.toast(notice)


def next_rejection() -> None:
    st.button(
        "Next rejection",
        on_click=jump,
        args=("rejection", find_rejection),
        icon=":material/fast_forward:",
        type="primary",
    )


def controls() -> None:
    """Put these in a horizontal container."""
    playing = st.session_state.get("playing", False)

    def stepping(by: int) -> None:
        st.session_state.playing = False
        step(by)

    def toggle() -> None:
        st.session_state.playing = not st.session_state.get("playing")
        state.go()

    st.button("Back", "back", on_click=stepping, args=(-1,), icon=":material/skip_previous:")
    st.button("Step", "step", on_click=stepping, args=(1,), icon=":material/skip_next:")
    label, icon = ("Pause", "pause") if playing else ("Play", "play_arrow")
    st.button(label, "play", on_click=toggle, icon=f":material/{icon}:", width=92)
    fields.select(
        "Speed",
        "speed",
        SPEEDS,
        4,
        format_func="{} a second".format,
        label_visibility="collapsed",
        width=128,
    )
    request_input()


def request_input() -> None:
    """The request's number, and what the last jump has to say."""
    fields.bound(
        fields.number_input,
        "request",
        state.request(),
        lambda number: state.go(request=number),
        label="Request",
        min_value=0,
        max_value=max(state.run().replay().length - 1, state.request()),
        icon=":material/tag:",
        label_visibility="collapsed",
        width=120,
    )
    show_notice()


def bit_rate_input(key: str, initial: float) -> float:
    limits = {"min_value": min(1.0, initial), "max_value": MAX_BIT_RATE}
    rate: float = fields.number_input("Gb/s", key, initial, **limits, format="%g", width=100)
    return rate


def request_form(
    verb: str, topology: Topology, src: int, dst: int, bit_rate: float, rate_key: str
) -> tuple[int, int, float] | None:
    """Fields that start at these values. Returns theirs if the button `verb` was just pressed."""
    nodes, name = range(len(topology.nodes)), topology.labels.__getitem__
    with fields.form(verb.lower(), horizontal=True, vertical_alignment="bottom"):
        src = st.selectbox("From", nodes, src, name, width=150)
        dst = st.selectbox("To", nodes, dst, name, width=150)
        bit_rate = bit_rate_input(rate_key, bit_rate)
        is_pressed = st.button(verb, disabled=src == dst)
    return (src, dst, bit_rate) if is_pressed and src != dst else None


def choose_link(topology: Topology, down: frozenset[int], default: int, width: int) -> int:
    """A link to cut or repair. One that is cut comes up first."""
    return st.selectbox(
        "Link",
        range(len(topology.links)),
        min(down, default=default),
        lambda link: topology.link_label(link) + (" (cut)" if link in down else ""),
        key=f"link_{hash((topology.labels, down, default))}",
        width=width,
    )


def interventions() -> None:
    """Each takes effect with the next request, so stepping back undoes it exactly."""
    if st.session_state.pop("intervened", False):
        st.session_state.intervene = False
    popover = st.popover(
        "Intervene", icon=":material/construction:", key="intervene", on_change=pause
    )
    if not popover.open:
        return
    run, at = state.run(), state.request() + 1
    replay, topology = run.replay(), run.open_scenario().topology

    def apply(kind: Kind, ends: tuple[str, ...], bit_rate: float = 0.0) -> None:
        state.go(run.intervene(Intervention(kind, at, ends, bit_rate)), at)
        st.session_state.intervened = True
        st.rerun()

    with popover:
        st.markdown("**Inject a request**")
        last = len(topology.nodes) - 1
        if asked := request_form("Inject", topology, 0, last, 100.0, "inject_gbps"):
            src, dst, bit_rate = asked
            apply("inject", topology.ids_of((src, dst)), bit_rate)
        st.markdown("**Cut or repair a link**")
        down = replay.moment(at - 1).after.down
        with st.container(horizontal=True, vertical_alignment="bottom"):
            link = choose_link(topology, down, 0, width=300)
            kind: Kind = "repair" if link in down else "cut"
            if st.button(kind.title(), "cut_or_repair", disabled=at >= replay.length):
                apply(kind, topology.link_ids(link))
        st.caption("It happens with the next request. A cut drops the lightpaths on the link.")
