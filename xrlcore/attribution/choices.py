"""What can be explained, and by which method. Cheap to import."""

from typing import Literal

Target = Literal["outcome", "action"]
TARGETS: tuple[Target, ...] = ("outcome", "action")
Source = Literal["policy", "surrogate"]
SOURCES: tuple[Source, ...] = ("policy", "surrogate")
FAMILIES = {"random_forest": "Random Forest", "xgboost": "XGBoost", "lightgbm": "LightGBM"}
OWN = "policy"
"""Stands in a family's place for the policy's own Shapley values."""
