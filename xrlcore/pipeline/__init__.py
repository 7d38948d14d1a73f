"""The paper's four steps (train, collect, fit, explain) and the study folder."""
