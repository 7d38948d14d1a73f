"""Altair charts of tidy tables."""
