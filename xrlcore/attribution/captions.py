"""What a surrogate's SHAP values say, and how far to trust them, in sentences."""

import numpy as np

from xrlcore.attribution.imitation import SurrogateExplanations
from xrlcore.sim.features import action_labels
from xrlcore.sim.records import NO_ROOM
from xrlcore.text import percent

_NEARLY_ALL = 0.9


def absence(found: SurrogateExplanations, action: int) -> str:
    """Why there is nothing to plot for an action, or nothing if there is."""
    name = action_labels(found.k)[action]
    if action in found.classes:
        return f"Every decision was “{name}”, so no feature matters." * (len(found.classes) == 1)
    text = f"“{name}” is absent: it never occurred in the collected decisions."
    if action == found.k and found.target == "action" and found.rows.rejected.any():
        text += " When nothing fits, this agent picks a full route, which earns the same."
    return text


def main_driver(found: SurrogateExplanations, action: int, by_route: bool = False) -> str:
    labels = found.columns.group_labels if by_route else found.columns.labels
    sizes = found.mean_size(found.values(action, by_route))
    if not sizes.any():
        return "No feature changes this."
    return f"“{labels[sizes.argmax()]}” gives {sizes.max() / sizes.sum():.0%} of the push."


def trust(found: SurrogateExplanations) -> str:
    return f"{found.family}; matches {percent(found.fidelity.accuracy)} of test decisions."


def limits_note(found: SurrogateExplanations, action: int) -> str:
    """A warning, when SHAP for reject mostly describes the network and not the policy."""
    verdicts = found.rows.verdict[found.rows.rejected]
    if action != found.k or not len(verdicts) or np.mean(verdicts == NO_ROOM) < _NEARLY_ALL:
        return ""
    return (
        "In nearly every rejection no route had room. So these plots describe the network's "
        "limits more than the agent's taste: choose a route under “Pushes towards” to see that."
    )
