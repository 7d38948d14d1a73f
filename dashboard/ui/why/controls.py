"""The Why page's top row: finding a request, asking what if, and sharing the answer."""

from __future__ import annotations

import streamlit as st

from ui import state, transport
from xrlcore.diagnosis import what_if as ask
from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.diagnosis.findings import Findings
from xrlcore.diagnosis.text.labels import lightpath_label
from xrlcore.limits import MAX_BIT_RATE
from xrlcore.sim.interventions import Intervention


def widget_key(diagnosis: Diagnosis, name: str) -> str:
    """A choice made for one decision does not carry over to the next."""
    return f"why_{name}_{hash((diagnosis.run, diagnosis.moment.number))}"


def find_request(diagnosis: Diagnosis) -> None:
    replay = diagnosis.replay
    transport.request_input()
    st.button(
        "Next rejection",
        on_click=transport.jump,
        args=("rejection", lambda start, within: replay.find(start, within=within)),
        icon=":material/fast_forward:",
        type="primary",
    )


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
    """A callback: decide the viewer's request again, after this intervention."""
    state.go(state.run().intervene(event), event.at)
    st.session_state.what_if = False


def what_if(diagnosis: Diagnosis) -> None:
    popover = st.popover("What if", icon=":material/science:", key="what_if", on_change="rerun")
    if not popover.open:
        return
    moment, topology = diagnosis.moment, diagnosis.network.topology
    nodes, name = range(len(topology.nodes)), topology.labels.__getitem__
    with popover:
        st.markdown("**Change the request**")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            src = st.selectbox("From", nodes, moment.src, name, width=150)
            dst = st.selectbox("To", nodes, moment.dst, name, width=150)
            lowest = min(1.0, moment.bit_rate)
            key = widget_key(diagnosis, "bit_rate")
            st.number_input("Gb/s", lowest, MAX_BIT_RATE, moment.bit_rate, 1.0, "%g", key, width=90)
            st.button(
                "Change",
                # A number that was just typed arrives together with the click.
                on_click=lambda: apply(ask.changed(moment, src, dst, st.session_state[key])),
                disabled=src == dst,
            )

        st.markdown("**Release a lightpath**")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            names = {
                path.request: f"{path.request:,}: {lightpath_label(diagnosis.network, path)}"
                for path in ask.releasable(diagnosis)
            }
            placed_by = st.selectbox(
                "Lightpath on these routes", names, format_func=names.__getitem__, width=422
            )
            release = ask.released(moment, placed_by or 0)
            st.button("Release", on_click=apply, args=(release,), disabled=not names)

        st.markdown("**Cut or repair a link**")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            first = moment.routes[diagnosis.focus].links[0] if moment.routes else 0
            link = transport.choose_link(topology, moment.before.down, first, width=422)
            event = ask.cut_or_repaired(moment, link)
            st.button(event.kind.title(), on_click=apply, args=(event,))
        st.caption("The network is changed just before this request, and the policy decides again.")


def share(findings: Findings) -> None:
    """The download holds whatever has filled `findings` in by the time it is pressed."""

    def page() -> str:
        from xrlcore.report.decision import decision_page

        return decision_page(findings)

    diagnosis = findings.diagnosis
    with st.popover("Share", icon=":material/share:"):
        st.caption("This address reopens the decision, also after a restart.")
        st.code(state.url("why"), language=None, wrap_lines=True)
        st.caption("This command reproduces it. Add --full for the slow parts.")
        st.code(diagnosis.command, language=None, wrap_lines=True)
        st.download_button(
            "Download as one offline page",
            page,
            f"request-{diagnosis.moment.number}.html",
            "text/html",
            on_click="ignore",
            icon=":material/download:",
        )
