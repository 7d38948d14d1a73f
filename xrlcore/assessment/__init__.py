"""A whole policy: whom it refuses, how it copes with cuts and surges, and what to buy."""
