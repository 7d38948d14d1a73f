"""Answers as sections, for pages and commands, and as offline files that load nothing."""
