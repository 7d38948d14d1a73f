"""What can be explained, and by which model. Cheap to import."""

from typing import Literal

Target = Literal["outcome", "action"]
TARGETS: tuple[Target, ...] = ("outcome", "action")
FAMILIES = {"random_forest": "Random Forest", "xgboost": "XGBoost", "lightgbm": "LightGBM"}
