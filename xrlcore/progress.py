"""How long jobs report back."""

from collections.abc import Callable

Progress = Callable[[float], object]
"""Called now and then with the fraction done, from 0 to 1."""


def silent(fraction: float) -> None:
    """The default `Progress`."""


def part(progress: Progress, index: int, parts: int) -> Progress:
    """Progress of the `index`-th of several equal parts of a job."""
    return lambda fraction: progress((index + fraction) / parts)
