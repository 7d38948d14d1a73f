"""How agents are trained and surrogates fitted, as data that a study records.

Changing a value here redoes the steps that depend on it. A new field needs a default that means
"as before": fields at their defaults stay out of a step's key, so that stored steps still count.
"""

from typing import Any, Literal

from pydantic import PositiveFloat, PositiveInt

from xrlcore.network.topology import Frozen


class Recipe(Frozen):
    """How a PPO agent is trained."""

    name: str
    streams: PositiveInt
    rollout: PositiveInt  # steps of each stream between updates
    batch: PositiveInt
    learning_rate: PositiveFloat
    hyperparameters: dict[str, Any]  # the algorithm's own arguments
    layers: tuple[PositiveInt, ...]
    # Decay keeps noise out of rare choices: the agents block less, and are easier to imitate.
    # Past `decay_steps` it weakens in proportion, or a longer training would learn nothing more.
    weight_decay: float
    decay_steps: PositiveInt
    reward_scale: PositiveFloat | None  # with a shift, keeps the value's targets near 0
    steps: PositiveInt = 4_000_000  # its usual budget
    follows_budget: bool = True  # the rate falls to 0, and a small budget gets shorter rollouts
    coding: Literal["scaled", "optical-rl-gym", "per-route"] = "scaled"
    activation: Literal["relu", "tanh"] = "relu"
    terminate_after: PositiveInt | None = None  # requests; otherwise episodes are truncated
    actions: Literal["argmax", "sampled"] = "argmax"
    starts_empty: bool = False  # otherwise KSP-FF fills the networks before training begins

    def __str__(self) -> str:
        return self.name


TUNED = Recipe(
    name="tuned",
    streams=256,
    rollout=128,
    batch=2048,
    learning_rate=2e-3,
    hyperparameters={"n_epochs": 2, "gamma": 0.99, "gae_lambda": 0.9, "ent_coef": 0.003},
    layers=(64, 64),
    weight_decay=0.5,
    decay_steps=4_000_000,
    reward_scale=0.1,
)

# The DeepRMSA example of the paper's simulator. Stable-Baselines3's defaults fill in the rest.
OPTICAL_RL_GYM = Recipe(
    name="optical-rl-gym",
    streams=16,
    rollout=128,
    batch=64,
    learning_rate=1e-5,
    hyperparameters={"gamma": 0.95},
    layers=(128,) * 5,
    weight_decay=0,
    decay_steps=1,
    reward_scale=None,
    steps=300_000,
    follows_budget=False,
    coding="optical-rl-gym",
    activation="tanh",
    terminate_after=50,
    actions="sampled",
    starts_empty=True,
)

# One small network scores each route, and starts as the best heuristic. On a large network a
# choice tells over many more requests, so it looks further ahead.
PER_ROUTE = Recipe(
    name="per-route",
    streams=256,
    rollout=128,
    batch=2048,
    learning_rate=2e-3,
    hyperparameters={"n_epochs": 2, "gamma": 0.997, "gae_lambda": 0.98},
    layers=(16,),
    weight_decay=0,
    decay_steps=1,
    reward_scale=0.1,
    coding="per-route",
)
TUNED_NODES = 14
"""`TUNED` was tuned on this many. Larger networks get `PER_ROUTE`, unless a recipe is named."""

RECIPES = {recipe.name: recipe for recipe in (TUNED, PER_ROUTE, OPTICAL_RL_GYM)}


class PricedSearch(Frozen):
    """How the priced agent's parameters are searched for."""

    population: PositiveInt  # at most
    longest_trial: PositiveInt  # requests that one candidate meets
    full_spread_from: PositiveInt  # requests; a smaller budget cannot afford to stray as far
    restart_every: PositiveInt  # generations; noise shrinks CMA's steps, and small ones drown
    enough_blocking: PositiveFloat  # to learn from; a lighter load is raised until it gives this
    loads: PositiveInt = 1  # how many it trains at, from that load up to the scenario's


PRICED_SEARCH = PricedSearch(
    population=48,
    longest_trial=12_000,
    full_spread_from=20_000_000,
    restart_every=25,
    enough_blocking=0.015,
    loads=3,
)


class GridSearch(Frozen):
    """How each family of surrogates gets its parameters."""

    grids: dict[str, dict[str, list[Any]]]  # by family
    folds: PositiveInt
    every: PositiveInt  # the search fits on every so many rows of a fold; the final fit uses all


# Leaves are bounded throughout: exact TreeSHAP on an unpruned forest costs 0.1 s a row.
GRID_SEARCH = GridSearch(
    grids={
        "random_forest": {
            "n_estimators": [40],
            "max_leaf_nodes": [600],
            "max_features": [0.25, 0.5],
        },
        # Without a bound on its steps, XGBoost can overshoot on a class that it separates exactly.
        "xgboost": {"rounds": [120], "eta": [0.4], "max_delta_step": [2], "max_depth": [5, 7]},
        "lightgbm": {
            "rounds": [160],
            "learning_rate": [0.3],
            "lambda_l2": [3.0],
            "min_sum_hessian_in_leaf": [0.3],
            "min_data_in_leaf": [10],
            "num_leaves": [20, 40],
        },
    },
    folds=3,
    every=6,
)

CHECKPOINT_FOREST = {"n_estimators": 16, "max_leaf_nodes": 200, "max_features": 0.33}
"""The one small Random Forest that every checkpoint gets, so that they compare."""

RULE_COUNTS = (4, 8, 16, 64)
"""The most rules in each of a policy's rule sets."""
