"""A decision's answer, in two lines."""

from collections.abc import Sequence

import streamlit as st

from xrlcore.diagnosis.causes import RouteCheck
from xrlcore.diagnosis.text.verdict import verdict_of
from xrlcore.sim.replay import Moment
from xrlcore.text import escape_markdown, plural


def verdict_lines(
    moment: Moment, checks: Sequence[RouteCheck] | None, key: str, named: bool = False
) -> None:
    """With a `key` that starts with "verdict", the height is fixed, so that nothing jumps."""
    headline, detail = verdict_of(moment, checks)
    headline = f"{moment.policy.name}: {headline}" if named else headline
    icon = ":green[:material/check_circle:]" if moment.accepted else ":red[:material/cancel:]"
    dropped = len(moment.dropped)
    badge = f" :orange-badge[{plural(dropped, 'lightpath')} just dropped]" if dropped else ""
    with st.container(key=key):
        st.markdown(f"{icon} **{escape_markdown(headline)}**{badge}\n\n{escape_markdown(detail)}")
