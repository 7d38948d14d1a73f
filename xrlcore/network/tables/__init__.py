"""Users' tables about a network, other than its topology."""
