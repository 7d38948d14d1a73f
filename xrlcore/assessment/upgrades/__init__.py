"""Which links to give another fibre, to reach a blocking target at least cost."""
