"""Users' networks, traces and agents on their way into a study."""
