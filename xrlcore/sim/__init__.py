"""Scenarios, traffic and the one simulator."""
