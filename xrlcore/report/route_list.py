"""What comes from the route list, and what from learning. Home and the comparisons both say it."""

from xrlcore.pipeline.evidence.rivals import RouteListEffect
from xrlcore.text import percent


def route_list_sentence(effect: RouteListEffect) -> str:
    usual, by_hops, heuristic, agent, learning_is_clear = effect
    text = (
        f"From the route list: on the routes of fewest hops, plain first fit rejects "
        f"{percent(by_hops.value.mean)}, against {percent(usual.value.mean)} on the usual routes."
    )
    if agent is None:
        return text
    text += (
        f" From learning: on the usual routes, {agent.policy} rejects {percent(agent.value.mean)}, "
        f"against {percent(heuristic.value.mean)} for the best heuristic"
        f"{'' if learning_is_clear else ', which is no clear difference'}."
    )
    if by_hops.value.mean < usual.value.mean:
        text += " To have both, train with route_order=hops."
    return text
