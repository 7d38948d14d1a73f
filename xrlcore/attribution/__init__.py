"""Shapley values of a policy, and the tree ensembles that imitate one."""
