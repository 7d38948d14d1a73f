"""Why one request was accepted or rejected, what was in its way, and what would have helped."""
