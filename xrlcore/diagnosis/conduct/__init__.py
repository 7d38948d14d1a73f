"""The policy's part in a decision: its reasons, its earlier choices, and how others fare."""
