"""Studies and runs: their steps, running and storing those, and the evidence that they give."""
