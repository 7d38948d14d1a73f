"""What SHAP values say, and how far to trust them, in sentences."""

from xrlcore.attribution.choices import Target
from xrlcore.attribution.explanations import Explanations
from xrlcore.attribution.fidelity import MIN_CLASS_ROWS
from xrlcore.attribution.imitation import Agreement, SurrogateExplanations
from xrlcore.sim.features import action_labels
from xrlcore.text import percent, plural

_NEGLIGIBLE = 1e-4  # of probability, all features' pushes together


def quantity(action: int, k: int, target: Target) -> str:
    """What the policy's own values add up to."""
    name = action_labels(k)[action]
    if target == "action":
        return f"The probability that the policy chooses “{name}”"
    if action == k:
        return "The probability that the request is rejected"
    return f"The probability that {name} carries the request"


def absence(found: Explanations, action: int, with_room: bool = False) -> str:
    """Why there is nothing to plot for an action, or nothing if there is."""
    name = action_labels(found.k)[action]
    if with_room and not found.rows.had_room.any():
        return "None of the explained rejections had room."
    if action in found.classes and found.importance(action).sum() > _NEGLIGIBLE:
        return ""
    labels = found.rows.labels(found.target)
    if (labels == action).all():
        return f"Every decision was “{name}”, so no feature matters."
    if (labels == action).any() and action in found.classes:
        return f"No feature changes the probability of “{name}”."
    text = f"“{name}” is absent: it never occurred in the collected decisions."
    if action == found.k and found.target == "action" and found.rows.rejected.any():
        text += " When nothing fits, this agent picks a full route, which earns the same."
    return text


def main_driver(
    found: Explanations, action: int, by_route: bool = False, with_room: bool = False
) -> str:
    labels = found.columns.group_labels if by_route else found.columns.labels
    sizes = found.mean_size(found.values(action, by_route), found.among(with_room))
    if not sizes.any():
        return "No feature changes this."
    return f"“{labels[sizes.argmax()]}” gives {sizes.max() / sizes.sum():.0%} of the push."


def trust(found: Explanations) -> str:
    """Where the values come from."""
    if not isinstance(found, SurrogateExplanations):
        return f"The policy's own values, for {plural(len(found.rows), 'decision')}."
    text = f"{found.family}; matches {percent(found.fidelity.accuracy)} of test decisions."
    if found.ceiling is not None:
        text += f" The policy draws its actions, so about {found.ceiling:.0%} is the limit."
    return text


def agreement(measured: Agreement | None) -> str:
    if measured is None:
        return ""
    return (
        f"Its strongest feature is the policy's own in {measured.same_top:.0%} of "
        f"{plural(measured.rows, 'accepted request')} (median cosine {measured.cosine:.2f})."
    )


def rarity(found: Explanations, action: int) -> str:
    """A warning, when a surrogate had too few examples of an action to learn it."""
    if not isinstance(found, SurrogateExplanations):
        return ""
    if (rows := found.fidelity.rows[action]) >= MIN_CLASS_ROWS:
        return ""
    return (
        f"Only {plural(rows, 'test decision')} had this label, too few to trust a surrogate. Use "
        "the policy's own values, or an earlier checkpoint."
    )


def rejections(found: Explanations, with_room: bool = False) -> str:
    """How far the plot for Reject is about the policy, and how far about the network."""
    rejected = found.weights[found.rows.rejected].sum()
    had_room = found.weights[found.rows.had_room].sum()
    if not had_room:
        return "None of the explained rejections had room." if rejected else ""
    shown = f" ({found.rows.had_room.sum():,} explained here)" if with_room else ""
    return f"{percent(had_room / rejected)} of its rejections had room{shown}."
