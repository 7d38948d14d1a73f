"""One record for each policy. Every list of policies derives from these. Cheap to import."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from xrlcore.errors import InputError, quote
from xrlcore.policies import speed
from xrlcore.policies.variants import PAPER_VARIANTS, Variant

if TYPE_CHECKING:
    from xrlcore.sim.policy import Policy
    from xrlcore.sim.scenario import Scenario

# What a policy is free to choose. An agent's rival is the best heuristic with the same freedom.
FIRST_FIT, ANY_SLOT = FREEDOMS = "first fit", "more routes and any slot"
FEWEST_HOPS = "ksp-ff-hops"
"""The first-fit heuristic that has a route list of its own."""


@dataclass(frozen=True)
class PolicyKind:
    """How a policy is built, trained and explained, whom it is set against, and what it costs."""

    name: str
    description: str
    build: str | Callable[..., Policy]
    """A function, or its "module:name". It takes (name, scenario); for an agent, its saved bytes
    come first."""
    training: str | None = None
    """Selects its `train` step: "ppo" or "search". None for a policy that is not trained."""
    reads_features: bool = True
    """SHAP can explain it. Otherwise it reads the spectrum, and has to explain itself."""
    freedom: str = FIRST_FIT
    microseconds: Callable[[Scenario], float] = speed.heuristic
    """For one request on one core."""
    is_slow: bool = False
    """It gets fewer requests where a figure can do with them."""
    colour: str = "#6f63c9"
    variant: Variant | None = None


HEURISTICS: dict[str, PolicyKind] = {}
AGENTS: dict[str, PolicyKind] = {}
VARIANTS: dict[str, Variant] = {}


class PolicyName(NamedTuple):
    """`masked`, `masked@SEED` or `masked@SEED:STEP`, taken apart."""

    base: str
    seed: int | None = None
    step: int | None = None

    @classmethod
    def parse(cls, text: str) -> PolicyName:
        base, at, version = text.partition("@")
        match = re.fullmatch(r"(\d{1,9})(?::(\d{1,15}))?", version)
        if at and not match and base in AGENTS:
            raise InputError(f"Bad policy {quote(text)}: write {base}@SEED or {base}@SEED:STEP.")
        if not match:
            return cls(text)
        return cls(base, int(match[1]), None if match[2] is None else int(match[2]))

    def __str__(self) -> str:
        if self.step is not None:
            return f"{self.base}@{self.seed or 0}:{self.step}"
        return f"{self.base}@{self.seed}" if self.seed else self.base

    @property
    def is_function(self) -> bool:
        """It names a user's `module:function`."""
        return ":" in self.base


def is_registered(name: str) -> bool:
    return name in HEURISTICS or name in AGENTS


def register_policy(kind: PolicyKind) -> None:
    """Make a policy known by its name. A heuristic joins every study that is run afterwards."""
    if is_registered(kind.name):
        raise InputError(f"The name {quote(kind.name)} is taken. Give your policy another.")
    if not re.fullmatch(r"[a-z][a-z0-9-]{0,39}", kind.name):
        raise InputError(f"Bad name {quote(kind.name)}: use lower-case letters, digits and '-'.")
    (AGENTS if kind.training else HEURISTICS)[kind.name] = kind


def register_variant(variant: Variant, colour: str = PolicyKind.colour) -> None:
    """Make a variant known by its name, which a study's `variants` can then list."""
    register_policy(variant_kind(variant, colour))
    VARIANTS[variant.name] = variant


def variant_kind(variant: Variant, colour: str = PolicyKind.colour) -> PolicyKind:
    return PolicyKind(
        variant.name,
        variant.description,
        _NEURAL,
        training="ppo",
        microseconds=speed.python if variant.features else speed.neural,
        colour=colour,
        variant=variant,
    )


def kind_of(policy: str) -> PolicyKind:
    """The record for any policy's name. A name that is not registered is the user's own."""
    name = PolicyName.parse(policy)
    if known := HEURISTICS.get(name.base) or AGENTS.get(name.base):
        return known
    build = "xrlcore.policies.function:FunctionPolicy.imported" if name.is_function else _NEURAL
    return PolicyKind(name.base, "your own policy", build, microseconds=speed.python)


def first_fit_heuristics() -> list[str]:
    return [name for name, kind in HEURISTICS.items() if kind.freedom == FIRST_FIT]


_NEURAL = "xrlcore.policies.neural:NeuralPolicy.from_bytes"
_first_fit = partial(PolicyKind, build="xrlcore.policies.heuristics:Heuristic")

for _variant, _colour in zip(PAPER_VARIANTS, ("#e69f00", "#a764d9", "#2f7fe0"), strict=True):
    register_variant(_variant, _colour)

for _kind in (
    PolicyKind(
        "priced",
        "agent that takes the route and slot with the lowest learned cost",
        "xrlcore.policies.cost.priced:Priced.from_bytes",
        training="search",
        reads_features=False,
        freedom=ANY_SLOT,
        microseconds=speed.priced,
        colour="#1fa37a",
    ),
    _first_fit("sp-ff", "heuristic: the shortest route only", colour="#b59a7c"),
    _first_fit("ksp-ff", "heuristic: the first route that fits", colour="#7d8590"),
    _first_fit("ff-ksp", "heuristic: the route with the lowest free slot", colour="#56b4c9"),
    _first_fit(
        "least-spectrum", "heuristic: the route that uses the fewest slots × hops", colour="#d45fa6"
    ),
    _first_fit(
        FEWEST_HOPS, "heuristic: the first that fits of the routes of fewest hops", colour="#4f6b8a"
    ),
    _first_fit("random", "heuristic: any route that fits", colour="#a9a93c"),
    PolicyKind(
        "mscl",
        "heuristic: the route and slot that remove the fewest future placements",
        "xrlcore.policies.cost.policy:Mscl.named",
        reads_features=False,
        freedom=ANY_SLOT,
        microseconds=speed.mscl,
        is_slow=True,
        colour="#dc4a26",
    ),
):
    register_policy(_kind)
