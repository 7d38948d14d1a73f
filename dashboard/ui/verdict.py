"""A decision's answer, in two lines."""

from collections.abc import Sequence

import streamlit as st

from ui import state
from xrlcore.diagnosis.obstacles.causes import RouteCheck
from xrlcore.diagnosis.text.verdict import verdict_of
from xrlcore.sim.replay import Moment
from xrlcore.text import escape_markdown, plural


def verdict_lines(moment: Moment, checks: Sequence[RouteCheck] | None, key: str) -> None:
    headline, detail = verdict_of(moment, checks)
    icon = ":green[:material/check_circle:]" if moment.accepted else ":red[:material/cancel:]"
    badges = ""
    if any(e.kind == "inject" and e.at == moment.number for e in state.run().interventions):
        badges += " :orange-badge[injected]"
    if dropped := len(moment.dropped):
        badges += f" :orange-badge[{plural(dropped, 'lightpath')} just dropped]"
    with st.container(key=key):
        st.markdown(f"{icon} **{escape_markdown(headline)}**{badges}\n\n{escape_markdown(detail)}")
