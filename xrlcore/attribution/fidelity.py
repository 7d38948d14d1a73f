"""How closely predictions follow a policy's decisions."""

import numpy as np

from xrlcore.attribution.results import Fidelity
from xrlcore.sim.records import Array

MIN_CLASS_ROWS = 50
"""A class with fewer test rows is left out of macro F1, and listed instead."""


def fidelity(labels: Array, predicted: Array, k: int) -> Fidelity:
    from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

    actions = np.arange(k + 1)
    precision, recall, f1, rows = precision_recall_fscore_support(
        labels, predicted, labels=actions, zero_division=np.nan
    )
    averaged = rows >= (MIN_CLASS_ROWS if rows.max() >= MIN_CLASS_ROWS else 1)
    return Fidelity(
        accuracy=float(np.mean(labels == predicted)),
        macro_f1=float(f1[averaged].mean()),
        precision=[None if np.isnan(value) else float(value) for value in precision],
        recall=[None if np.isnan(value) else float(value) for value in recall],
        rows=rows.astype(int).tolist(),
        rare=actions[(rows > 0) & ~averaged].tolist(),
        absent=actions[rows == 0].tolist(),
        confusion=confusion_matrix(labels, predicted, labels=actions).tolist(),
    )
