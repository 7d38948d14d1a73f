"""Explain: what drives a policy's decisions, and which links keep its requests out."""

import streamlit as st

from ui import show, state
from ui.explain.decision import decision_view
from ui.explain.summary import dependence_view, links_view, summary_view
from ui.run_bar import run_bar, say_if_beaten
from xrlcore.pipeline.runs import Run


def costs_view(run: Run) -> None:
    from ui.priced import show_curves

    show_curves(run.open_policy())


run = run_bar()
say_if_beaten(run)
if run.open_policy().uses_features:
    views = {"Summary": summary_view, "Dependence": dependence_view}
    about = "SHAP shares out a decision among its causes: a *push* for each feature or link."
else:
    views = {"Summary": links_view, "Costs": costs_view}
    about = "This policy reads the spectrum, not features: its costs are its explanation."
if state.chosen("view") == (["costs"] if "Dependence" in views else ["dependence"]):
    state.go(view=None)  # the viewer came from the other kind of policy
views["One decision"] = decision_view
with st.container(horizontal=True, vertical_alignment="center"):
    view = show.views(list(views))
    st.caption(about, width="stretch")
views[view](run)
