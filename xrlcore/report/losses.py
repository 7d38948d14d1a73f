"""The first thing to say of a study in which an agent loses to a heuristic."""

from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.evidence.rivals import Standing, losers
from xrlcore.text import percent, some


def losses_sentence(measured: Measurements) -> str:
    """Empty if none does."""
    by_rival: dict[str, list[Standing]] = {}
    for loser in losers(measured):
        assert loser.rival is not None
        by_rival.setdefault(_with_blocking(loser.rival), []).append(loser)
    return " ".join(
        f"A heuristic does better here: {rival} rejects fewer requests than "
        f"{some([_with_blocking(one) for one in found])}."
        for rival, found in by_rival.items()
    )


def _with_blocking(one: Standing) -> str:
    return f"{one.policy} ({percent(one.value.mean)})"
