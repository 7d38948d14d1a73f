"""The dashboard's entry: navigation, the viewer's place, and errors as messages."""

from pathlib import Path

import streamlit as st

from ui import background, state

PAGES = {
    "home": "home",
    "live": "play_circle",
    "why": "troubleshoot",
    "assess": "fact_check",
    "compare": "leaderboard",
    "explain": "insights",
    "network": "hub",
    "studies": "science",
}
SHELL = ("shell.css", "shell.js")

st.set_page_config(page_title="xrlcore", page_icon="🔦", layout="wide")
page = st.navigation(
    [
        st.Page(f"app_pages/{name}.py", title=name.title(), icon=f":material/{icon}:")
        for name, icon in PAGES.items()
    ],
    position="top",
)
css, js = ((Path(__file__).parent / "ui" / name).read_text("utf-8") for name in SHELL)
st.html(f"<span></span><style>{css}</style><script>{js}</script>", unsafe_allow_javascript=True)
if page.title not in ("Home", "Live"):  # these two need none of the heavy libraries
    background.wait_for_imports()
try:
    with state.messages(), background.making_way():
        state.sync(page.title.lower())
        page.run()
finally:
    background.warm_up()
