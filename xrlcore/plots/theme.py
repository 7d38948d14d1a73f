"""One colour for each route, verdict and policy, everywhere.

All are mid-tones that read on light and dark backgrounds, and colour is never the only cue.
"""

from collections.abc import Iterable
from itertools import cycle

from xrlcore.policies.registry import PolicyKind, is_registered, kind_of

_ROUTES = ("#2f7fe0", "#e69f00", "#a764d9", "#17b0c4", "#a67c52")
NEUTRAL = "#8b919a"
INK = "currentColor"  # the page's text colour, which follows it into dark mode
SIMULATED, INVENTORY = "#7f93ad", "#2f7d5b"  # lightpaths, by where they come from

VERDICT_COLOURS = {
    "accepted": "#1fa37a",
    "no_room": "#dc4a26",
    "wrong_route": "#d45fa6",
    "declined": "#b8a100",
}
VERDICT_LABELS = {
    "accepted": "Accepted",
    "no_room": "No room",
    "wrong_route": "Wrong route",
    "declined": "Declined",
}
REJECT = VERDICT_COLOURS["no_room"]

# SHAP's usual pair: a push towards the class, or a high value; and the opposite.
TOWARDS, AWAY = "#e0386b", "#2f8fe0"
NO_BLOCK = "#e6a800"


def route_colour(x: int) -> str:
    """Routes past the fifth share a grey; their numbers tell them apart."""
    return _ROUTES[x] if x < len(_ROUTES) else NEUTRAL


def action_colours(k: int) -> list[str]:
    """In the order of `sim.features.action_labels`."""
    return [*(route_colour(x) for x in range(k)), REJECT]


def policy_colours(names: Iterable[str]) -> list[str]:
    """A user's own variants and policies take theirs in turn."""
    own = cycle((PolicyKind.colour, "#8c510a", "#01665e", "#c51b7d", "#4d9221", "#35495e"))
    kinds = map(kind_of, names)
    return [kind.colour if is_registered(kind.name) else next(own) for kind in kinds]
