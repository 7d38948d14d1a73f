"""Explainable reinforcement learning for elastic optical networks."""
