"""What the built-in policies are called. Cheap to import."""

from typing import Literal, NamedTuple

VariantName = Literal["allowed", "penalized", "masked"]


class Variant(NamedTuple):
    """One of the paper's three environments. An accepted request always earns 1."""

    paper_name: str
    rejection_reward: float
    masked: bool


VARIANTS = {
    "allowed": Variant("infeasible-allowed", 0.0, masked=False),
    "penalized": Variant("infeasible-penalized", -1.0, masked=False),
    "masked": Variant("infeasible-masked", -1.0, masked=True),
}

FIRST_FIT_HEURISTICS = ("sp-ff", "ksp-ff", "ff-ksp", "least-spectrum", "random")
HEURISTICS = (*FIRST_FIT_HEURISTICS, "mscl")
AGENTS = (*VARIANTS, "priced")

DESCRIPTIONS = {
    "allowed": "PPO agent that may pick a full route; a rejection earns 0",
    "penalized": "PPO agent that may pick a full route; a rejection earns −1",
    "masked": "PPO agent that can pick only routes that fit; a rejection earns −1",
    "priced": "agent that takes the route and slot with the lowest learned cost",
    "sp-ff": "heuristic: the shortest route only",
    "ksp-ff": "heuristic: the first route that fits",
    "ff-ksp": "heuristic: the route with the lowest free slot",
    "least-spectrum": "heuristic: the route that uses the fewest slots × hops",
    "random": "heuristic: any route that fits",
    "mscl": "heuristic: the route and slot that remove the fewest future placements",
}
