"""What pages, reports and commands say first of a study."""

from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.evidence.rivals import RouteListEffect, Standing, losers
from xrlcore.pipeline.runs import Run
from xrlcore.policies.registry import HEURISTICS, PolicyName
from xrlcore.text import percent, some


def losses_sentence(measured: Measurements) -> str:
    """The agents that lose to a heuristic. Empty if none does."""
    by_rival: dict[str, list[Standing]] = {}
    for loser in losers(measured):
        assert loser.rival is not None
        by_rival.setdefault(_with_blocking(loser.rival), []).append(loser)
    return " ".join(
        f"A heuristic does better here: {rival} rejects fewer requests than "
        f"{some([_with_blocking(one) for one in found])}."
        for rival, found in by_rival.items()
    )


def loss_note(run: Run) -> str:
    """For a page about one policy: the heuristic that beat it in its study. Empty if none did."""
    name, study = PolicyName.parse(run.policy), run.open_study()
    if study is None or run.policy_object or name.base in HEURISTICS:
        return ""
    loser = next(iter(losers(Measurements(study), only=name.base)), None)
    if loser is None or loser.rival is None:
        return ""
    return (
        f"A heuristic does better: in the study, at {study.scenario.load:g} Erlang, "
        f"{_with_blocking(loser.rival)} rejects fewer requests than {_with_blocking(loser)}."
    )


def _with_blocking(one: Standing) -> str:
    return f"{one.policy} ({percent(one.value.mean)})"


def route_list_sentence(effect: RouteListEffect) -> str:
    """What comes from the route list, and what from learning."""
    usual, by_hops, heuristic, agent, routes, learning_is_clear = effect
    text = (
        f"From the route list: plain first fit rejects {percent(usual.value.mean)} on the {routes} "
        f"routes, and {percent(by_hops.value.mean)} on those of fewest hops."
    )
    if agent is None:
        return text
    ending = "." if learning_is_clear else ", which is no clear difference."
    text += (
        f" From learning: on the {routes} routes, {agent.policy} rejects "
        f"{percent(agent.value.mean)}, against {percent(heuristic.value.mean)} for the best "
        f"heuristic{ending}"
    )
    if by_hops.value.mean < usual.value.mean and routes == "shortest":
        text += " To combine them, train with route_order=hops."
    return text
