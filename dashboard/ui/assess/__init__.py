"""The views of the Assess page."""
