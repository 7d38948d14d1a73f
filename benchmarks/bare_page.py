"""The browser's baseline: a Streamlit page with one button and one chart of 1,200 bars."""

import numpy as np
import pandas as pd
import streamlit as st

st.session_state.clicks = st.session_state.get("clicks", 0) + st.button("Step")
start = np.random.default_rng(st.session_state.clicks).integers(320, size=1200)
bars = pd.DataFrame({"link": np.arange(1200) % 22, "start": start, "end": start + 4})
encoding = {
    "y": {"field": "link", "type": "ordinal"},
    "x": {"field": "start", "type": "quantitative"},
    "x2": {"field": "end"},
}
st.vega_lite_chart(bars, {"mark": "bar", "encoding": encoding})
