"""Data in, picture out: for the dashboard, reports and notebooks."""
