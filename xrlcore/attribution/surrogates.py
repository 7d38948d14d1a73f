"""Tree ensembles that imitate a policy, behind one interface, and saved without pickles.

Each model is fitted on class numbers without gaps. `classes` maps them back to actions.
"""

from __future__ import annotations

import json
import lzma
from abc import ABC, abstractmethod
from functools import cached_property
from importlib import import_module
from typing import Any, ClassVar

import numpy as np
from safetensors.numpy import load, save

from xrlcore.errors import MissingLibraryError
from xrlcore.sim.records import Array

_MAX_MODEL_BYTES = 2**29


class Surrogate(ABC):
    family: ClassVar[str]
    unit: ClassVar[str] = "log-odds"
    """Of `output` and of the SHAP values. Sizes in different units cannot be compared."""

    def __init__(self, classes: Array, model: bytes) -> None:
        self.classes, self._model = np.asarray(classes), model

    @staticmethod
    @abstractmethod
    def _fit(features: Array, numbers: Array, classes: int, **parameters: Any) -> bytes: ...

    @abstractmethod
    def output(self, features: Array) -> Array:
        """(row, class): the model's own output, which SHAP values add up to."""

    @abstractmethod
    def _contributions(self, features: Array) -> Array:
        """(row, class, feature), with the base value as one more feature."""

    def predict(self, features: Array) -> Array:
        return np.asarray(self.classes[self.output(features).argmax(axis=1)])

    def probabilities(self, output: Array) -> Array:
        weights = np.exp(output - output.max(axis=-1, keepdims=True))
        return np.asarray(weights / weights.sum(axis=-1, keepdims=True))

    def shap(self, features: Array) -> tuple[Array, Array, Array]:
        """Exact TreeSHAP: values (row, feature, class), base (class) and output (row, class)."""
        parts = self._contributions(features).reshape(len(features), len(self.classes), -1)
        output = self.output(features)
        error = float(np.abs(parts.sum(axis=2, dtype=float) - output).max())
        if not error < 1e-4 * max(np.abs(output).max(), 10):  # XGBoost sums in float32
            raise ArithmeticError(f"SHAP values miss the {self.family} model's output by {error:g}")
        return parts[:, :, :-1].transpose(0, 2, 1), parts[0, :, -1], output

    def to_bytes(self) -> bytes:
        """xz of one line of JSON, then the model in its library's own format."""
        header = json.dumps({"family": self.family, "classes": self.classes.tolist()})
        return lzma.compress(header.encode() + b"\n" + self._model, preset=4)


class Forest(Surrogate):
    family = "random_forest"
    unit = "probability"
    _ARRAYS = ("children_left", "children_right", "feature", "threshold", "weighted_n_node_samples")

    @staticmethod
    def _fit(features: Array, numbers: Array, classes: int, **parameters: Any) -> bytes:
        from sklearn.ensemble import RandomForestClassifier

        # Each tree sees a bounded sample, so that the time does not grow with the data set.
        samples = min(len(numbers), 20_000)
        forest = RandomForestClassifier(max_samples=samples, random_state=0, **parameters)
        trees = [estimator.tree_ for estimator in forest.fit(features, numbers).estimators_]
        arrays = {
            name: np.concatenate([getattr(t, name) for t in trees]) for name in Forest._ARRAYS
        }
        arrays["value"] = np.concatenate([tree.value[:, 0] for tree in trees])
        return save(arrays | {"sizes": np.array([tree.node_count for tree in trees])})

    @cached_property
    def _explainer(self) -> Any:
        import shap

        arrays = load(self._model)
        sizes = arrays.pop("sizes")
        parts = {name: np.split(array, np.cumsum(sizes)[:-1]) for name, array in arrays.items()}
        trees = [
            {
                "children_left": parts["children_left"][tree],
                "children_right": parts["children_right"][tree],
                "children_default": parts["children_left"][tree],
                "features": parts["feature"][tree],
                "thresholds": parts["threshold"][tree],
                "values": parts["value"][tree] / len(sizes),
                "node_sample_weight": parts["weighted_n_node_samples"][tree],
            }
            for tree in range(len(sizes))
        ]
        return shap.TreeExplainer({"trees": trees}, feature_perturbation="tree_path_dependent")

    def output(self, features: Array) -> Array:
        output = self._explainer.model.predict(features.astype(float))
        return np.reshape(output, (len(features), len(self.classes)))

    def probabilities(self, output: Array) -> Array:
        return output

    def _contributions(self, features: Array) -> Array:
        values = self._explainer.shap_values(features.astype(float), check_additivity=False)
        values = np.reshape(values, (*features.shape, len(self.classes)))
        base = np.broadcast_to(
            self._explainer.expected_value, (len(features), 1, len(self.classes))
        )
        return np.concatenate([values, base], axis=1).transpose(0, 2, 1)


# For the boosters, shap itself calls their built-in TreeSHAP. Calling it directly gives the same
# values, avoids shap's wrong base value for multi-class XGBoost, and saves a two-second import.


def _import_booster(name: str) -> Any:
    try:
        return import_module(name)
    except (OSError, ValueError) as error:  # how each reports a shared library that will not load
        raise MissingLibraryError(
            f"Surrogates need {name}, which cannot load without the OpenMP library. On macOS, run "
            "`brew install libomp`; on Debian or Ubuntu, `apt install libgomp1`. Then start again."
        ) from error


class XGBoost(Surrogate):
    family = "xgboost"

    @staticmethod
    def _fit(features: Array, numbers: Array, classes: int, **parameters: Any) -> bytes:
        xgboost = _import_booster("xgboost")
        rounds = parameters.pop("rounds")
        parameters |= {"objective": "multi:softprob", "num_class": classes, "nthread": 1}
        data = xgboost.QuantileDMatrix(features, numbers, nthread=1)
        return bytes(xgboost.train(parameters, data, rounds).save_raw("ubj"))

    @cached_property
    def _booster(self) -> Any:
        xgboost = _import_booster("xgboost")
        return xgboost.Booster({"nthread": 1}, model_file=bytearray(self._model))

    def output(self, features: Array) -> Array:
        return np.asarray(self._booster.inplace_predict(features, predict_type="margin"))

    def _contributions(self, features: Array) -> Array:
        xgboost = _import_booster("xgboost")
        data = xgboost.DMatrix(features, nthread=1)
        return np.asarray(self._booster.predict(data, pred_contribs=True))


class LightGBM(Surrogate):
    family = "lightgbm"

    @staticmethod
    def _fit(features: Array, numbers: Array, classes: int, **parameters: Any) -> bytes:
        lightgbm = _import_booster("lightgbm")
        rounds = parameters.pop("rounds")
        parameters |= {"objective": "multiclass", "num_class": classes, "verbosity": -1}
        parameters |= {"num_threads": 1, "deterministic": True, "force_row_wise": True}
        booster = lightgbm.train(parameters, lightgbm.Dataset(features, numbers), rounds)
        # Gains and weights are half of the text, and neither predictions nor SHAP read them.
        unused = (
            "split_gain=",
            "leaf_weight=",
            "internal_value=",
            "internal_weight=",
            "tree_sizes=",
        )
        lines = booster.model_to_string().splitlines(keepends=True)
        return "".join(line for line in lines if not line.startswith(unused)).encode()

    @cached_property
    def _booster(self) -> Any:
        lightgbm = _import_booster("lightgbm")
        return lightgbm.Booster(model_str=self._model.decode())

    def output(self, features: Array) -> Array:
        return np.asarray(self._booster.predict(features, raw_score=True, num_threads=1))

    def _contributions(self, features: Array) -> Array:
        return np.asarray(self._booster.predict(features, pred_contrib=True, num_threads=1))


_KINDS: dict[str, type[Surrogate]] = {kind.family: kind for kind in (Forest, XGBoost, LightGBM)}


def fit_surrogate(family: str, features: Array, labels: Array, **parameters: Any) -> Surrogate:
    classes, numbers = np.unique(labels, return_inverse=True)
    if len(classes) == 1:  # boosters refuse one class; a one-leaf tree says all there is to say
        family, parameters = Forest.family, {"n_estimators": 1}
    kind = _KINDS[family]
    return kind(classes, kind._fit(features, numbers, len(classes), **parameters))


def load_surrogate(data: bytes) -> Surrogate:
    header, _, model = lzma.LZMADecompressor().decompress(data, _MAX_MODEL_BYTES).partition(b"\n")
    settings = json.loads(header)
    return _KINDS[settings["family"]](settings["classes"], model)


def model_file(target: str, family: str) -> str:
    return f"{target}.{family}.xz"
