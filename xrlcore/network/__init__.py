"""Topologies, their files, routes and modulation."""
