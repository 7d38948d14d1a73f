"""What a PPO agent is paid, and which actions it may take."""

from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Verdict = Literal["accepted", "no_room", "wrong_route", "declined"]


class Variant(BaseModel):
    """An environment to train in. A study records it, and trains again if it changes."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: str = Field(pattern=r"^[a-z][a-z0-9-]{0,39}$")
    reward: dict[Verdict, float]
    masked: bool

    @property
    def description(self) -> str:
        choice = "can pick only routes that fit" if self.masked else "may pick a full route"
        rejections = {value for verdict, value in self.reward.items() if verdict != "accepted"}
        earns = " to ".join(f"{end:g}" for end in sorted({min(rejections), max(rejections)}))
        return f"PPO agent that {choice}; a rejection earns {earns.replace('-', '−')}"

    def mean_reward(self, shares: Mapping[str, float]) -> float:
        """For one request, given each verdict's share of the requests."""
        return sum(value * shares[verdict] for verdict, value in self.reward.items())


def _reward(rejection: float) -> dict[Verdict, float]:
    return {"accepted": 1, "no_room": rejection, "wrong_route": rejection, "declined": rejection}


# The paper calls them infeasible-allowed, infeasible-penalized and infeasible-masked.
PAPER_VARIANTS = (
    Variant(name="allowed", reward=_reward(0), masked=False),
    Variant(name="penalized", reward=_reward(-1), masked=False),
    Variant(name="masked", reward=_reward(-1), masked=True),
)
