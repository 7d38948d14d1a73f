"""Compare: policies on the same traffic, and how far a study's findings can be trusted."""

import streamlit as st

from ui import compare, fields, show
from ui.run_bar import run_bar
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.policies.registry import PolicyName
from xrlcore.report.study.choices import Choices
from xrlcore.report.study.headlines import losses_sentence
from xrlcore.report.study.page import setting, study_page
from xrlcore.report.study.views import VIEWS, sections_of
from xrlcore.text import escape_markdown

with st.container(horizontal=True, vertical_alignment="bottom"):
    with st.container(width=180):
        run = run_bar(policy=False, traffic=False)
    measured = Measurements(run)
    line = setting(measured)
    if not measured.describes(run):
        line += " Figures here are for this setting and random traffic, not for your changes."
    st.caption(line, width="stretch")
    show.page_download(
        "Download report",
        lambda: study_page(measured),
        "report.html",
        "Every view, with the SHAP summary plots, as one offline page. It takes some seconds.",
    )
if losses := losses_sentence(measured):
    st.markdown(f":orange[{escape_markdown(losses)}]")
view = VIEWS[show.views(list(VIEWS))]
choices = compare.choose(view.topics, measured, Choices(policy=PolicyName.parse(run.policy).base))
compare.show_sections(sections_of(compare.ready(view.topics, measured), measured, choices))
if view.appendix and fields.toggle("Show the appendix", "appendix"):
    choices = compare.choose(view.appendix, measured, choices, view.topics)
    if sections := sections_of(view.appendix, measured, choices):
        compare.show_sections(sections, lead=False)
    else:
        st.caption("This study has nothing more on this question.")
