"""Why: one decision explained, each pair's headroom, and every decision in a table."""

import streamlit as st

from ui import changes, fields, show, state
from ui.run_bar import run_bar, say_if_beaten
from ui.why import controls
from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.diagnosis.findings import Findings

run = run_bar()
say_if_beaten(run)
bar = fields.form("request", horizontal=True, vertical_alignment="center", gap="xsmall")
view = "Headroom"  # with no traffic and no demand, there is no decision yet
if run.replay().length:
    with bar:
        view = show.views(["This decision", "Headroom", "All decisions"])

if view == "Headroom":
    from ui.why.demand import show_headroom

    show_headroom(run)
elif view == "This decision":
    from ui.why.details import show_details
    from ui.why.summary import show_summary

    diagnosis = Diagnosis(run, state.moment().number)
    with bar:
        controls.find_request()
        controls.what_if(diagnosis)
    findings = Findings(diagnosis, controls.in_background(diagnosis))
    with st.container(gap="xsmall"):
        choices = show_summary(findings)
    choices = show_details(findings, choices)
    with bar:
        controls.share(diagnosis, choices)
        controls.scroll_to_answer(diagnosis)
else:
    from ui.why import overview

    with bar:
        stretch = overview.choose_stretch(run.replay(), state.moment().number)
    changes.banner()
    overview.show_decisions(run, stretch)
