"""Agents that Stable-Baselines3 trained elsewhere."""
