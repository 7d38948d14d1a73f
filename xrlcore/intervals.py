"""95% confidence intervals."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Interval(NamedTuple):
    mean: float
    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0

    def is_below(self, other: Self) -> bool:
        """It lies lower, and the two do not overlap."""
        return self.high < other.low


def mean_interval(samples: ArrayLike, comparisons: int = 1) -> Interval:
    """Student's interval for the mean of independent samples. One sample has NaN bounds.

    It is widened by Bonferroni's rule, so that this many `comparisons` hold together.
    """
    from scipy.special import stdtrit

    values = np.asarray(samples, dtype=float)
    count, mean = len(values), float(values.mean())
    if count < 2:
        return Interval(mean, np.nan, np.nan)
    half = float(stdtrit(count - 1, 1 - 0.025 / comparisons) * values.std(ddof=1) / np.sqrt(count))
    return Interval(mean, mean - half, mean + half)


def rate_interval(events: ArrayLike, trials: ArrayLike, comparisons: int = 1) -> Interval:
    """The interval of a rate, from its counts in independent streams.

    It is Student's, widened where needed to the exact binomial one: streams that all saw no
    event do not prove a rate of zero.
    """
    return Interval(*map(float, rate_intervals(events, trials, comparisons)))


def rate_intervals(
    events: ArrayLike, trials: ArrayLike, comparisons: int = 1
) -> tuple[NDArray[np.float64], ...]:
    """The same for counts by (stream, rate): the rates, their lower and their upper bounds."""
    from scipy.special import betaincinv, stdtrit

    hits, total, tail = np.sum(events, axis=0), np.sum(trials, axis=0), 0.025 / comparisons
    rate, streams = hits / total, len(np.asarray(events))
    half = np.zeros_like(rate)
    if streams > 1:  # as a ratio of sums, so that streams may differ in size
        squares = np.square(np.asarray(events) - rate * np.asarray(trials)).sum(axis=0)
        half = stdtrit(streams - 1, 1 - tail) * np.sqrt(squares * streams / (streams - 1)) / total
    low = np.where(hits > 0, betaincinv(hits, total - hits + 1, tail), 0)
    high = np.where(hits < total, betaincinv(hits + 1, total - hits, 1 - tail), 1)
    return rate, np.minimum(low, rate - half).clip(0), np.maximum(high, rate + half).clip(max=1)
