"""What a study does. The command line's options and the dashboard's form come from this class."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PositiveInt,
    ValidationError,
    field_validator,
    model_validator,
)

from xrlcore.errors import from_validation, unknown
from xrlcore.pipeline import methods
from xrlcore.policies.registry import (
    AGENTS,
    VARIANTS,
    PolicyKind,
    is_registered,
    kind_of,
    variant_kind,
)
from xrlcore.policies.variants import Variant


class StudySettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    variants: tuple[str, ...] = Field(
        default=("allowed", "penalized", "masked"), description="Agents to train."
    )
    policies: tuple[str, ...] = Field(
        default=(),
        description="Other policies to explain: heuristics, imported agents or module:function.",
    )
    recipe: methods.Recipe = Field(
        default=methods.TUNED,
        description="How PPO agents are trained: tuned; per-route, which networks of over 14 nodes "
        "get unless one is named; or optical-rl-gym, the example of the paper's simulator.",
    )
    seeds: int = Field(default=1, ge=1, le=100, description="Training seeds for each PPO variant.")
    steps: int = Field(
        default=4_000_000, ge=1_000, le=10**10, description="PPO steps for each agent."
    )
    search_requests: int = Field(
        default=20_000_000,
        ge=10_000,
        le=10**11,
        description="Requests that the priced agent's search may simulate.",
    )
    rows: int = Field(
        default=240_000, ge=1_000, le=5_000_000, description="Decisions collected from each agent."
    )
    explained_rows: int = Field(
        default=2_000, ge=0, le=5_000_000, description="Test rows that SHAP explains; 0 for all."
    )
    requests: int = Field(
        default=1_000_000, ge=1_000, le=10**10, description="Requests behind each blocking figure."
    )
    lean: bool = Field(
        default=False,
        description="Delete what can be rebuilt: data sets, and all but the chosen surrogates.",
    )

    # The fields above have a description, which makes them options of the commands and the form.
    definitions: dict[str, Variant] = {}  # of the variants; by default the registered ones
    imported_seeds: dict[str, tuple[int, ...]] = {}  # of those `policies` that have several
    is_recipe_open: bool = True  # none was named, so the network decides
    priced_search: methods.PricedSearch = methods.PRICED_SEARCH
    grid_search: methods.GridSearch = methods.GRID_SEARCH
    checkpoint_forest: dict[str, Any] = methods.CHECKPOINT_FOREST
    rule_counts: tuple[PositiveInt, ...] = methods.RULE_COUNTS

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise from_validation(error, type(self).model_fields) from None

    @model_validator(mode="before")
    @classmethod
    def _define_variants(cls, values: Any) -> Any:
        """`variants` may hold names and `Variant`s. Either way, each gets its definition."""
        if not isinstance(values, Mapping):
            return values
        listed = values.get("variants", cls.model_fields["variants"].default)
        if not isinstance(listed, list | tuple):
            return values
        given = {one.name: one for one in listed if isinstance(one, Variant)}
        known = VARIANTS | dict(values.get("definitions", {})) | given
        names = [one.name if isinstance(one, Variant) else str(one) for one in listed]
        for name in names:
            if name not in known and name not in AGENTS:
                raise unknown("variant", name, AGENTS | known)
            if name in known and name not in VARIANTS and is_registered(name):
                raise ValueError(f"The name {name!r} is taken. Give your variant another")
        definitions = {name: known[name] for name in names if name in known}
        return {**values, "variants": names, "definitions": definitions}

    @model_validator(mode="before")
    @classmethod
    def _follow_recipe(cls, values: Any) -> Any:
        """`recipe` may be a name. `steps` is the recipe's own budget unless it is given."""
        if not isinstance(values, Mapping):
            return values
        recipe = values.get("recipe")
        values = {"is_recipe_open": recipe is None, **values}
        if isinstance(recipe, str):
            if recipe not in methods.RECIPES:
                raise unknown("recipe", recipe, methods.RECIPES)
            recipe = methods.RECIPES[recipe]
        if isinstance(recipe, methods.Recipe):
            return {"steps": recipe.steps, **values, "recipe": recipe}
        return values

    @field_validator(
        "seeds", "steps", "search_requests", "rows", "explained_rows", "requests", mode="before"
    )
    @classmethod
    def _no_flag_for_a_count(cls, value: Any) -> Any:
        if isinstance(value, bool):
            raise ValueError("it should be a number")
        return value

    @field_validator("variants", "policies")
    @classmethod
    def _once_each(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(names))

    def replace(self, **changes: Any) -> Self:
        """These settings with some changed. A bad value raises `InputError`."""
        kept = dict(self)
        if self.steps == self.recipe.steps:  # so that another recipe brings its own budget
            del kept["steps"]
        if "recipe" in changes:
            del kept["is_recipe_open"]
        return type(self)(**kept | changes)

    def for_network(self, nodes: int) -> Self:
        """These settings, with the recipe that a network of this size gets if none was named."""
        is_large = self.is_recipe_open and nodes > methods.TUNED_NODES
        return self.replace(recipe=methods.PER_ROUTE) if is_large else self

    def quick(self) -> Self:
        """These settings at the budget of `--quick`."""
        return self.replace(**QUICK | {"steps": self.recipe.steps // 20})

    @property
    def extra_columns(self) -> tuple[str, ...]:
        """The features that any of the variants adds."""
        names = (name for variant in self.definitions.values() for name in variant.extra_columns)
        return tuple(dict.fromkeys(names))

    def samples(self, variant: str) -> bool:
        """Whether its agents draw their actions once they are trained."""
        return (self.definitions[variant].actions or self.recipe.actions) == "sampled"

    def kind_of(self, policy: str) -> PolicyKind:
        """Like the registry's, but a variant is what this study defines it to be."""
        kind = kind_of(policy)
        variant = self.definitions.get(kind.name)
        return variant_kind(variant, kind.colour) if variant else kind


OPTIONS = {name: field for name, field in StudySettings.model_fields.items() if field.description}

QUICK = {
    "steps": 200_000,  # a twentieth of the recipe's budget
    "search_requests": 500_000,
    "rows": 10_000,
    "explained_rows": 300,
    "requests": 50_000,
}
"""The budget of `--quick`: enough to see every page work, too little to judge an agent."""
