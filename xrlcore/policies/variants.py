"""What an agent sees, what it is paid and how it learns. Cheap to import."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)
from typing_extensions import TypedDict  # pydantic refuses Python 3.11's own

from xrlcore.errors import InputError, from_validation, quote, unknown

Verdict = Literal["accepted", "no_room", "wrong_route", "declined"]
Algorithm = Literal["MaskablePPO", "PPO", "A2C"]
Actions = Literal["argmax", "sampled"]
_Share = Annotated[float, Field(ge=0, le=1)]
_Sizes = Annotated[list[Annotated[int, Field(ge=1, le=4096)]], Field(max_length=32)]


class NetworkOptions(TypedDict, total=False):
    net_arch: _Sizes | dict[Literal["pi", "vf"], _Sizes]
    activation_fn: Annotated[
        Literal["ReLU", "Tanh"], BeforeValidator(lambda given: getattr(given, "__name__", given))
    ]
    ortho_init: bool


class Hyperparameters(TypedDict, total=False):
    """The arguments of Stable-Baselines3's algorithms that change what is learnt."""

    learning_rate: PositiveFloat
    n_steps: PositiveInt
    gamma: _Share
    gae_lambda: _Share
    ent_coef: NonNegativeFloat
    vf_coef: NonNegativeFloat
    max_grad_norm: PositiveFloat
    normalize_advantage: bool
    policy_kwargs: NetworkOptions
    batch_size: Annotated[int, Field(ge=2)]
    n_epochs: PositiveInt
    clip_range: PositiveFloat
    clip_range_vf: PositiveFloat | None
    target_kl: PositiveFloat | None
    rms_prop_eps: PositiveFloat
    use_rms_prop: bool


ONLY_PPO = ("batch_size", "n_epochs", "clip_range", "clip_range_vf", "target_kl")
_ONLY_A2C = ("rms_prop_eps", "use_rms_prop")


class OwnFunction(BaseModel):
    """A user's reward or feature function. A study records all of this but the function."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str  # module:function
    columns: tuple[str, ...] = ()  # those that a feature function adds
    digest: str = ""  # of its answers on fixed traffic; empty until it has been tried
    function: Callable[..., Any] | None = Field(default=None, exclude=True, repr=False)

    @classmethod
    def of(cls, given: str | Callable[..., Any]) -> OwnFunction:
        if isinstance(given, str):
            return cls(name=given)
        named = given if hasattr(given, "__name__") else type(given)
        return cls(name=f"{named.__module__ or '__main__'}:{named.__name__}", function=given)


class Variant(BaseModel):
    """An environment to train in. A study records it, and trains again if it changes.

    `Variant("mine", base="masked", ...)` takes what it leaves out from a built-in variant, or from
    another `Variant`. `reward` and `features` may be functions, or their "module:name".
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: str = Field(pattern=r"^[a-z][a-z0-9_-]{0,39}$")
    reward: dict[Verdict, float] | OwnFunction
    masked: bool
    algorithm: Algorithm | None = None  # by default MaskablePPO if it is masked, or else PPO
    hyperparameters: Hyperparameters = {}  # over the recipe's
    features: OwnFunction | None = None
    actions: Actions | None = None  # by default the recipe's

    def __init__(self, name: str, **fields: Any) -> None:
        try:
            super().__init__(name=name, **_spelt_out(fields))
        except ValidationError as error:
            cause = from_validation(error, ["base", *type(self).model_fields])
            raise InputError(f"The variant {quote(name)}: {cause}") from None
        except InputError as error:
            raise InputError(f"The variant {quote(name)}: {error}") from None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if isinstance(self.reward, dict) and len(self.reward) < len(get_args(Verdict)):
            raise ValueError("Give a reward for every verdict, or a 'base' that has them")
        if self.masked != (self.learner == "MaskablePPO"):
            raise ValueError("Only MaskablePPO is masked, and it always is")
        for key in _ONLY_A2C if self.learner != "A2C" else ONLY_PPO:
            if key in self.hyperparameters:
                raise ValueError(f"{self.learner} has no hyperparameter {key!r}")
        return self

    @property
    def learner(self) -> Algorithm:
        return self.algorithm or ("MaskablePPO" if self.masked else "PPO")

    @property
    def functions(self) -> list[OwnFunction]:
        return [one for one in (self.reward, self.features) if isinstance(one, OwnFunction)]

    @property
    def extra_columns(self) -> tuple[str, ...]:
        return self.features.columns if self.features else ()

    @property
    def description(self) -> str:
        choice = "can pick only routes that fit" if self.masked else "may pick a full route"
        parts = [f"{self.learner.removeprefix('Maskable')} agent that {choice}"]
        if isinstance(self.reward, OwnFunction):
            parts.append(f"its reward comes from {self.reward.name}")
        else:
            rejections = [value for verdict, value in self.reward.items() if verdict != "accepted"]
            earns = " to ".join(f"{end:g}" for end in sorted({min(rejections), max(rejections)}))
            parts.append(f"a rejection earns {earns.replace('-', '−')}")
        if self.features:
            parts.append(f"it also sees the features of {self.features.name}")
        parts += [f"{key} = {value}" for key, value in self.hyperparameters.items()]
        return "; ".join(parts)

    def mean_reward(self, shares: Mapping[str, float]) -> float:
        """For one request, given each verdict's share of them. Not if a function pays it."""
        assert isinstance(self.reward, dict)
        return sum(value * shares[verdict] for verdict, value in self.reward.items())


def _spelt_out(given: Mapping[str, Any]) -> dict[str, Any]:
    """The fields, with functions as records and with what they inherit from `base`."""
    fields = dict(given)
    base = fields.pop("base", None)
    if base is None and "masked" not in fields:
        raise InputError("It needs a 'base', such as 'masked'.")
    if not isinstance(base, Variant | None):
        built_in = {one.name: one for one in PAPER_VARIANTS}
        if str(base) not in built_in:
            raise unknown("base", base, built_in)
        base = built_in[base]
    for key in ("reward", "features"):
        if isinstance(fields.get(key), str) or callable(fields.get(key)):
            fields[key] = OwnFunction.of(fields[key])
    if fields.get("algorithm"):
        fields.setdefault("masked", fields["algorithm"] == "MaskablePPO")
    _check_keys(fields)
    inherited = {key: value for key, value in base or () if key != "name"}
    for key in ("reward", "hyperparameters"):
        if isinstance(inherited.get(key), dict) and isinstance(fields.get(key), Mapping):
            fields[key] = inherited[key] | dict(fields[key])
    return inherited | fields


def _check_keys(fields: Mapping[str, Any]) -> None:
    reward, hyperparameters = fields.get("reward"), fields.get("hyperparameters")
    is_by_verdict = isinstance(reward, Mapping) and "digest" not in reward
    network = hyperparameters.get("policy_kwargs") if isinstance(hyperparameters, Mapping) else None
    for kind, table, known in (
        ("verdict", reward if is_by_verdict else None, get_args(Verdict)),
        ("hyperparameter", hyperparameters, Hyperparameters.__annotations__),
        ("key of 'policy_kwargs'", network, NetworkOptions.__annotations__),
    ):
        for key in table if isinstance(table, Mapping) else ():
            if key not in known:
                raise unknown(kind, key, known)


def _reward(rejection: float) -> dict[Verdict, float]:
    return {"accepted": 1, "no_room": rejection, "wrong_route": rejection, "declined": rejection}


# The paper calls them infeasible-allowed, infeasible-penalized and infeasible-masked.
PAPER_VARIANTS = (
    Variant("allowed", reward=_reward(0), masked=False),
    Variant("penalized", reward=_reward(-1), masked=False),
    Variant("masked", reward=_reward(-1), masked=True),
)
