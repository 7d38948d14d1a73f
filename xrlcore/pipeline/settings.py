"""What a study does. The command line's options and the dashboard's form come from this class."""

from __future__ import annotations

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from xrlcore.errors import from_validation

AgentName = Literal["allowed", "penalized", "masked", "priced"]


class StudySettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    variants: tuple[AgentName, ...] = Field(
        default=("allowed", "penalized", "masked"), description="Agents to train."
    )
    policies: tuple[str, ...] = Field(
        default=(),
        description="Other policies to explain: heuristics, imported agents or module:function.",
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

    @field_validator("variants", "policies")
    @classmethod
    def _once_each(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(names))

    def replace(self, **changes: Any) -> Self:
        """These settings with some changed. A bad value raises `InputError`."""
        try:
            return self.model_validate(self.model_dump() | changes)
        except ValidationError as error:
            raise from_validation(error, type(self).model_fields) from None


QUICK = {
    "steps": 200_000,
    "search_requests": 500_000,
    "rows": 10_000,
    "explained_rows": 300,
    "requests": 50_000,
}
"""The budget of `--quick`: enough to see every page work, too little to judge an agent."""
