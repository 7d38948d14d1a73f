"""What is kept of fitting surrogates, and of SHAP values. Cheap to import."""

from statistics import fmean
from typing import Any, Self

from pydantic import BaseModel


class Fidelity(BaseModel):
    """How closely predictions follow a policy's decisions. Lists run over all k + 1 actions."""

    accuracy: float
    macro_f1: float
    precision: list[float | None]  # None where the ratio is 0 / 0
    recall: list[float | None]
    rows: list[int]
    rare: list[int]  # actions with too few rows to count in macro F1
    absent: list[int]
    confusion: list[list[int]] = []  # not kept for folds


class FamilyFit(BaseModel):
    parameters: dict[str, Any]  # the best of the grid
    folds: list[Fidelity]
    test: Fidelity

    @property
    def cross_validated(self) -> float:
        """The mean macro F1 of the folds, by which a family is chosen."""
        return fmean(fold.macro_f1 for fold in self.folds)


class Fit(BaseModel):
    """The surrogates of one target."""

    chosen: str
    families: dict[str, FamilyFit]

    @classmethod
    def of(cls, families: dict[str, FamilyFit]) -> Self:
        chosen = max(families, key=lambda family: families[family].cross_validated)
        return cls(chosen=chosen, families=families)

    @property
    def test(self) -> Fidelity:
        """Of the chosen family."""
        return self.families[self.chosen].test


class Summary(BaseModel):
    """SHAP values for one target, over the explained rows."""

    files: str  # the target whose files serve this one: one set may serve both
    family: str  # the chosen one, or `choices.OWN`
    unit: str
    classes: list[int]  # the actions that have values
    base: list[float]  # by class
    extra_features: tuple[str, ...] = ()  # the policy's, after the paper's
    rows: int
    rejections: int
    importance: dict[str, list[list[float]]]  # (family, class, feature): weighted mean |SHAP|
    direction: list[list[float]]  # (class, feature): the correlation of value and SHAP value


class ShapSummary(Summary):
    """Of the surrogates."""

    usual: list[list[float]]  # each feature's lowest and highest usual value in the fitted rows


class PolicySummary(Summary):
    """Of the policy's own probabilities."""

    checkpoints: dict[int, list[float]] = {}  # by step, under `action`: importance of all classes
