"""Calling a user's reward and feature functions, and telling whether they have changed."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from xrlcore.errors import InputError, quote
from xrlcore.limits import MAX_EXTRA_FEATURES, MAX_LOAD
from xrlcore.policies.heuristics import Heuristic
from xrlcore.policies.own_code import NAMED, call, define
from xrlcore.policies.variants import OwnFunction, Variant
from xrlcore.sim.batch import Batch
from xrlcore.sim.evaluate import warmed_up
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.records import Array
from xrlcore.sim.scenario import Scenario
from xrlcore.sim.simulator import Stepper
from xrlcore.sim.traffic import PoissonTraffic

_TRIAL_STREAMS, _TRIAL_REQUESTS = 17, 48
# Data sets and logs have columns of these names.
_TAKEN = re.compile(
    r"seed|request|action|verdict|weight|(p|output|shap)_\d.*"
    r"|arrival|holding|src|dst|warm_up|accepted|route|first_slot|nodes"
)


class NotNamed(InputError):
    """A study's function is needed, and nobody has named it."""


def _numbers(title: str, answer: Any, *shapes: tuple[int, ...]) -> Array:
    try:
        values = np.asarray(answer, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{title} should be numbers; it is {quote(answer)}.") from None
    if values.shape not in shapes:
        wanted = " or ".join(map(str, shapes))
        raise InputError(
            f"{title} has the shape {values.shape}. For a batch of {shapes[0][0]} streams it "
            f"should be {wanted}."
        )
    if not (np.abs(values) < 1e30).all():
        raise InputError(f"{title} is not always a finite number. A missing route has 0 hops.")
    return values.astype(np.float32)


def _call(own: OwnFunction, role: str, batch: Batch) -> Any:
    assert own.function is not None
    return call(f"The {role} function {own.name!r}", own.function, batch)


def rewards(own: OwnFunction, batch: Batch) -> Array:
    """For each stream of a batch that has been decided."""
    title = f"The answer of the reward function {own.name!r}"
    return _numbers(title, _call(own, "reward", batch), (len(batch),))


def extra_features(own: OwnFunction, batch: Batch) -> Array:
    """(stream, column), in the order of `own.columns`."""
    columns = _named_columns(own, batch)
    if columns.keys() != set(own.columns):
        raise InputError(f"The feature function {own.name!r} must always return the same names.")
    return np.column_stack([columns[name] for name in own.columns])


def _named_columns(own: OwnFunction, batch: Batch) -> dict[str, Array]:
    answer = _call(own, "feature", batch)
    if not hasattr(answer, "items") or not len(answer):
        raise InputError(
            f"The feature function {own.name!r} must return a dict from each feature's name to "
            f"its values. It returned {quote(answer)}."
        )
    columns = {}
    for name, given in answer.items():
        title = f"The feature {quote(name)} of {own.name!r}"
        values = _numbers(title, given, (len(batch),), (len(batch), batch.k))
        if values.ndim == 1:
            columns[str(name)] = values
        else:
            columns |= {f"{name}_{x}": values[:, x] for x in range(batch.k)}
    return columns


def trial(scenario: Scenario, streams: int = _TRIAL_STREAMS) -> Iterator[tuple[Batch, Array]]:
    """Fixed batches at two loads, each with random decisions, so that every verdict occurs."""
    for load in (scenario.load, min(2 * scenario.load, MAX_LOAD)):
        loaded = scenario.replace(load=load)
        traffic = PoissonTraffic(loaded, 0, streams, "collect")
        simulator = warmed_up(Heuristic("ksp-ff", loaded), traffic)
        requests = traffic.take(_TRIAL_REQUESTS)
        stepper, actions = Stepper(simulator, requests), requests["draw"] * (scenario.k + 1)
        for at in range(_TRIAL_REQUESTS):
            batch = Batch(simulator, requests[:, at], stepper.features)
            yield batch, stepper.step(actions[:, at].astype(int))


def trial_answers(own: OwnFunction, scenario: Scenario, streams: int = _TRIAL_STREAMS) -> Array:
    """(batch, stream, column). A function with no `columns` is a reward."""
    answers = []
    for batch, decisions in trial(scenario, streams):
        if own.columns:
            answers.append(extra_features(own, batch))
        else:
            batch.decide(decisions)
            answers.append(rewards(own, batch)[:, None])
    return np.array(answers, dtype=float)


def _digest(answers: Array) -> str:
    # A few digits of weighted sums, as the last ones may differ between machines.
    rows = answers.reshape(-1, answers.shape[-1])
    weights = 2 + np.sin(np.outer([1, 2, 3], np.arange(len(rows))))
    sums = np.concatenate([weights @ rows.clip(min=0), weights @ rows.clip(max=0)])
    return hashlib.sha256(" ".join(f"{x + 0:.5g}" for x in sums.ravel()).encode()).hexdigest()[:16]


def _tried_features(own: OwnFunction, scenario: Scenario) -> OwnFunction:
    names = tuple(_named_columns(own, next(trial(scenario))[0]))
    title, paper = f"The feature function {own.name!r}", FeatureTable(scenario.k + 1).names
    if len(names) > MAX_EXTRA_FEATURES:
        raise InputError(f"{title} adds {len(names)} columns; the limit is {MAX_EXTRA_FEATURES}.")
    for name in names:
        if not re.fullmatch(r"\w[\w -]{0,49}", name) or name in paper or _TAKEN.fullmatch(name):
            raise InputError(
                f"{title} cannot name a feature {quote(name)}. Use up to 50 letters, digits, "
                "spaces, '-' and '_', and no name that a data set has already."
            )
    own = own.model_copy(update={"columns": names})
    answers = trial_answers(own, scenario)
    if not np.allclose(trial_answers(own, scenario, 1), answers[:, :1], rtol=1e-4, atol=1e-6):
        raise InputError(
            f"{title} answers otherwise for a stream that is alone in its batch. Each row must "
            "depend on its own stream only, or a replay would not show what the agent saw."
        )
    return own.model_copy(update={"digest": _digest(answers)})


def tried(variant: Variant, scenario: Scenario) -> Variant:
    """The variant as a study of this scenario records it, with its functions ready to call."""
    variant, found = define(variant)[variant.name], {}
    if isinstance(reward := variant.reward, OwnFunction):
        reward = bound(reward, scenario)
        digest = _digest(trial_answers(reward, scenario))
        found["reward"] = reward.model_copy(update={"digest": digest})
    if variant.features:
        found["features"] = _tried_features(bound(variant.features, scenario), scenario)
    return variant.model_copy(update=found)


def bound(own: OwnFunction, scenario: Scenario) -> OwnFunction:
    """A recorded function with its code: one that was named, and gives the recorded answers."""
    if own.function:
        return own
    for named in NAMED:
        candidate = own.model_copy(update={"function": named.function})
        with suppress(InputError):  # it may be another variant's
            if _digest(trial_answers(candidate, scenario)) == own.digest:
                return candidate
    if any(named.name == own.name for named in NAMED):
        raise InputError(
            f"The function {own.name!r} no longer answers as it did when the agent was trained. "
            "Restore it, or run the study again with --define to train anew."
        )
    raise NotNamed(
        f"This needs your function {quote(own.name)}, and a study never imports code by itself. "
        "Name the variant's file with --define FILE.toml; in Python, pass the file or the "
        "Variant to xrlcore.define."
    )
