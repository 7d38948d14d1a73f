"""Heuristics, trained networks and users' own agents, behind the one `Policy` interface."""
