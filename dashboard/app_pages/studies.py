"""Studies: train agents on a scenario, watch them learn, and open the result."""

import streamlit as st

from ui.studies.form import new_study
from ui.studies.listing import studies

left, right = st.columns([5, 6], gap="large")
with right:  # first, so that it stays usable whatever the form makes of its input
    studies()
with left:
    new_study()
