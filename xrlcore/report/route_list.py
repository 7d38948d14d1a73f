"""What comes from the route list, and what from learning. Home and the comparisons both say it."""

from xrlcore.pipeline.evidence.rivals import RouteListEffect
from xrlcore.text import percent


def route_list_sentence(effect: RouteListEffect) -> str:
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
