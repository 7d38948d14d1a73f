"""Running a study: its plan, the workers, and jobs."""
