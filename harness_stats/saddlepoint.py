"""Exponential tilting of a random subset's sum, which makes its lower tail the typical case."""

import math
from dataclasses import dataclass

import numpy as np

from harness_stats.conventions import Floats
from harness_stats.subsets import Counts


@dataclass(frozen=True)
class Tilt:
    """Subsets weighted by exp(-rate × sum): each value's chance to be in, and the sum's spread."""

    rate: float
    chances: Floats
    variance: float


def chosen_chances(values: Floats, rate: float) -> Floats:
    return np.asarray(1 / (1 + np.exp(np.minimum(rate * values, 700))))


def log_bound(values: Floats, counts: Counts, limit: float, rate: float) -> float:
    """The logarithm of Chernoff's bound on the share of subsets that sum to at most `limit`."""
    exponents = -rate * values
    logs = np.maximum(exponents, 0) + np.log1p(np.exp(-np.abs(exponents))) - math.log(2)
    return rate * limit + float((counts * logs).sum())


def tilt_to(values: Floats, counts: Counts, limit: float, *, start: float) -> Tilt:
    """The tilt under which the mean sum is `limit`, by Newton's method inside a bracket."""
    weighted = counts * values
    squares = weighted * values
    rate, low, high = start, 0.0, math.inf
    for _ in range(200):
        chances = chosen_chances(values, rate)
        excess = float((weighted * chances).sum()) - limit
        variance = float((squares * chances * (1 - chances)).sum())
        step = excess / variance if variance else math.copysign(math.inf, excess)
        if abs(step) <= 1e-6 * rate:
            break
        low, high = (rate, high) if excess > 0 else (low, rate)
        rate = min(rate + step, 16 * rate)
        if not low < rate < high:
            rate = math.sqrt(low * high) if low else high / 16
    return Tilt(rate, chances, variance)
