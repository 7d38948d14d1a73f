"""A decision's answer, in two lines."""

import streamlit as st

from ui import state
from xrlcore.diagnosis.obstacles import Obstacles
from xrlcore.diagnosis.text.verdict import verdict
from xrlcore.text import escape_markdown, plural


def verdict_lines(obstacles: Obstacles, key: str) -> None:
    moment = obstacles.moment
    headline, detail = verdict(obstacles)
    icon = ":green[:material/check_circle:]" if moment.accepted else ":red[:material/cancel:]"
    badges = ""
    if any(e.kind == "inject" and e.at == moment.number for e in state.run().interventions):
        badges += " :orange-badge[injected]"
    if dropped := len(moment.dropped):
        badges += f" :orange-badge[{plural(dropped, 'lightpath')} just dropped]"
    with st.container(key=key):
        st.markdown(f"{icon} **{escape_markdown(headline)}**{badges}\n\n{escape_markdown(detail)}")
