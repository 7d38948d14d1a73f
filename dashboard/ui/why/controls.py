"""The Why page's top row: finding a request, asking what if, and sharing the answer."""

from __future__ import annotations

import streamlit as st

from ui import show, state, transport
from ui.background import later
from xrlcore.diagnosis import what_if as ask
from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.diagnosis.findings import Findings, Worker, at_once
from xrlcore.diagnosis.text.labels import lightpath_label
from xrlcore.progress import Progress
from xrlcore.report.why import Choices
from xrlcore.sim.interventions import Intervention
from xrlcore.sim.lightpaths import Lightpath


def widget_key(diagnosis: Diagnosis, name: str) -> str:
    """A choice made for one decision does not carry over to the next."""
    return f"why_{name}_{hash((diagnosis.run, diagnosis.moment.number))}"


def find_request() -> None:
    transport.request_input()
    transport.next_rejection()


def scroll_to_answer(diagnosis: Diagnosis) -> None:
    """A button far down the page may open another decision, whose verdict is at the top."""
    shown = widget_key(diagnosis, "shown")
    st.html(
        f"<script>if (window.xrlShown !== '{shown}') {{ window.xrlShown = '{shown}';"
        "document.querySelector('[data-testid=stMain]').scrollTo(0, 0); }</script>",
        width="content",
        unsafe_allow_javascript=True,
    )


def apply(event: Intervention) -> None:
    """Decide the viewer's request again, after this intervention."""
    state.go(state.run().intervene(event), event.at)
    st.session_state.asked_what_if = True


def what_if(diagnosis: Diagnosis) -> None:
    if st.session_state.pop("asked_what_if", False):
        st.session_state.what_if = False
    popover = st.popover("What if", icon=":material/science:", key="what_if", on_change="rerun")
    if not popover.open:
        return
    moment, topology = diagnosis.moment, diagnosis.network.topology
    event = None
    with popover:
        st.markdown("**Change the request**")
        request, key = (moment.src, moment.dst, moment.bit_rate), widget_key(diagnosis, "bit_rate")
        if asked := transport.request_form("Change", topology, *request, key):
            event = ask.changed(moment, *asked)

        st.markdown("**Release a lightpath**")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            names = {
                path.request: _menu_label(diagnosis, path) for path in ask.releasable(diagnosis)
            }
            placed_by = st.selectbox(
                "Lightpath on these routes", names, format_func=names.__getitem__, width=422
            )
            if st.button("Release", disabled=not names):
                event = ask.released(moment, placed_by or 0)

        st.markdown("**Cut or repair a link**")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            first = moment.routes[diagnosis.focus.route].links[0] if moment.routes else 0
            link = transport.choose_link(topology, moment.before.down, first, width=422)
            toggled = ask.cut_or_repaired(moment, link)
            if st.button(toggled.kind.title(), "cut_or_repair"):
                event = toggled
        st.caption("The network is changed just before this request, and the policy decides again.")
    if event:
        apply(event)
        st.rerun()


def _menu_label(diagnosis: Diagnosis, lightpath: Lightpath) -> str:
    label = lightpath_label(diagnosis.network, lightpath)
    return label if lightpath.in_inventory else f"{lightpath.request:,}: {label}"


def share(diagnosis: Diagnosis, choices: Choices) -> None:
    popover = st.popover("Share", icon=":material/share:", key="share", on_change="rerun")
    if not popover.open:
        return

    def write(progress: Progress) -> str:
        from xrlcore.report.why.page import decision_page

        return decision_page(Findings(diagnosis, at_once(progress)), choices)

    with popover:
        st.caption("This address reopens the decision, also after a restart.")
        st.code(state.url(), language=None, wrap_lines=True)
        st.caption("This command reproduces it. Add --full for the slow parts.")
        st.code(diagnosis.command, language=None, wrap_lines=True)
        key = "offline page", diagnosis.replay, diagnosis.moment.number, choices
        if page := later(key, "Working out every part for the offline page", write):
            name = f"request-{diagnosis.moment.number}.html"
            show.page_download("Download as one offline page", page, name)


def in_background(diagnosis: Diagnosis) -> Worker:
    decision = diagnosis.replay, diagnosis.moment.number
    return lambda label, task, quick: later((label, *decision), label, task, quick)
