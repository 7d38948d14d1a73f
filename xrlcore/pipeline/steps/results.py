"""What each step's JSON file holds. Rates are shares of all requests. Cheap to import."""

from pydantic import BaseModel

from xrlcore.attribution.choices import Target

TARGET_BLOCKING = 0.01  # that the loads tried for a policy enclose


class CurvePoint(BaseModel):
    """A point of a learning curve."""

    step: int
    blocking: float
    episode_reward: float


class Score(BaseModel):
    """A policy on unseen traffic, which is the same for every policy of a study."""

    requests: int
    blocking: float
    ci95: list[float]
    bitrate_blocking: float
    verdicts: dict[str, float]
    route_use: list[float]
    stream_blocking: list[float]  # for paired comparisons


class LoadPoint(BaseModel):
    load: float
    requests: int  # counted in each stream
    blocked: list[int]  # by stream


class DirectCheck(BaseModel):
    """Each feature's mean |push| towards the action taken, by two methods on the same rows."""

    rows: int
    surrogate: list[float]  # of the target `action`
    policy: list[float]  # its own Shapley values
    same_top: float  # rows in which the surrogate's strongest is among the policy's strongest


class DeletionCurve(BaseModel):
    """The share of decisions that change when features take another real state's values."""

    rows: int
    counts: list[int]  # of features replaced
    top: list[float]  # strongest first
    random: list[float]
    bottom: list[float]
    gain: tuple[float, float, float]  # the mean lead of `top` over `random`, and its bounds


class Checks(BaseModel):
    direct: DirectCheck
    deletion: dict[Target, DeletionCurve]


class TestedRule(BaseModel):
    when: list[tuple[int, float | None, float | None]]  # as in `policies.rules`
    action: int
    share: float  # of the test requests that it covers
    agrees: float | None  # with the policy, on those


class RuleFidelity(BaseModel):
    accuracy: float
    macro_f1: float


class RuleSet(BaseModel):
    rules: list[TestedRule]
    fidelity: RuleFidelity
    score: Score  # on the very requests that scored the policy


class RejectReasons(BaseModel):
    """What pushes a checkpoint towards the reject action. Lists run over the features."""

    drawn: bool  # its likeliest action is seldom reject, so actions were drawn as in training
    share: float
    spare: float  # the part of those rejections in which a route had room
    follows: float  # the correlation of the forest with the agent
    importance: list[float]
    low: list[float | None]  # the mean push in the lowest quarter; None if it never varies
    high: list[float | None]


class CheckpointReasons(BaseModel):
    accuracy: float  # of the forest
    importance: list[float]  # by feature: mean |SHAP|, summed over the classes
    reject: RejectReasons | None  # None if the agent hardly uses that action


class Checkpoint(CheckpointReasons, Score):
    step: int
