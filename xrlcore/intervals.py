"""95% confidence intervals."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Interval(NamedTuple):
    mean: float
    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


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


def rate_interval(events: ArrayLike, trials: ArrayLike) -> Interval:
    """The interval of a rate, from its counts in independent streams.

    It is Student's, widened where needed to the exact binomial one: streams that all saw no
    event do not prove a rate of zero.
    """
    from scipy.special import betaincinv

    hits, total = int(np.sum(events)), int(np.sum(trials))
    rate = hits / total
    spread = mean_interval(np.divide(events, trials))
    half = spread.high - spread.mean
    low = float(betaincinv(hits, total - hits + 1, 0.025)) if hits else 0.0
    high = float(betaincinv(hits + 1, total - hits, 0.975)) if hits < total else 1.0
    return Interval(
        rate, max(float(np.fmin(low, rate - half)), 0), min(float(np.fmax(high, rate + half)), 1)
    )
