"""Assess: whether a policy can be trusted against a blocking target, and what to buy."""

from dataclasses import replace

import streamlit as st

from ui import changes, fields, show
from ui.assess import findings, plan
from ui.run_bar import run_bar
from xrlcore import serving
from xrlcore.assessment.findings import DEFAULT_TARGET, parse_target

VIEWS = {
    "Findings": None,
    "Who is refused": "pairs",
    "Cuts": "cuts",
    "Traffic": "traffic",
    "Policy or fibre": "best_policy",
    "What to buy": None,
}
_BEST = "best first fit"

viewed = run_bar()
run = replace(viewed, interventions=())
bar = st.container(horizontal=True, vertical_alignment="bottom")
with bar:
    view = show.views(list(VIEWS))
    percent = fields.number(
        "Target (%)",
        "blocking",
        100 * DEFAULT_TARGET,
        0.0001,
        99.0,
        step=0.5,
        format="%g",
        width=130,
    )
    if view != "What to buy":
        others = [name for name in serving.policy_names(run) if name != run.policy]
        against = fields.select("Against", "against", [_BEST, *others], width=170)
changes.variation_banner()
if viewed.interventions:
    st.caption("Your cuts and other changes to single requests are left out on this page.")

target = parse_target(f"{percent}%")
if view == "What to buy":
    plan.show_plan(run, target, bar)
else:
    findings.show_assessment(run, None if against == _BEST else against, target, VIEWS[view], bar)
