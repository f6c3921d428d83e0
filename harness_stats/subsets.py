"""Lists the subsets of some values as two halves, which meet in the middle.

Equal values are listed by how many of them are chosen, so n values of one kind cost n + 1
states rather than 2^n.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from harness_stats.conventions import Floats

Counts = NDArray[np.intp]


def state_bits(counts: Counts) -> float:
    """The base-2 logarithm of the number of states."""
    return float(np.log2(counts + 1).sum())


def halves(counts: Counts) -> tuple[list[int], list[int]]:
    """The kinds, dealt into two lists with about as many states each."""
    sides: tuple[list[int], list[int]] = ([], [])
    states = [1, 1]
    for kind, count in sorted(enumerate(counts.tolist()), key=lambda pair: -pair[1]):
        side = int(states[1] < states[0])
        sides[side].append(kind)
        states[side] *= count + 1
    return sides


def subset_sums(values: Floats, counts: Counts) -> Floats:
    sums = np.zeros(1)
    for value, count in zip(values.tolist(), counts.tolist(), strict=True):
        if count == 1:
            sums = np.concatenate((sums, sums + value))
        else:
            sums = np.add.outer(np.arange(count + 1) * value, sums).ravel()
    return sums


def subset_chances(counts: Counts) -> Floats:
    """The chance of each state of `subset_sums` when a fair coin chooses each value."""
    repeated = np.flatnonzero(counts > 1)
    leading = int(repeated[-1]) + 1 if len(repeated) else 0
    chances = np.full(1, 0.5 ** (len(counts) - leading))
    for count in counts[:leading].tolist():
        binomial = _small_binomial(count) if count <= 64 else _large_binomial(count)
        chances = np.multiply.outer(binomial, chances).ravel()
    return np.tile(chances, 2 ** (len(counts) - leading))


def share_at_most(values: Floats, counts: Counts, limit: float) -> float:
    """The share of all subsets of positive values whose sum is at most `limit`."""
    left, right = (_sums_up_to(values[side], counts[side], limit) for side in halves(counts))
    (left_sums, left_chances), (right_sums, right_chances) = left, right
    below = np.concatenate(([0.0], np.cumsum(right_chances)))
    places = np.searchsorted(right_sums, limit - left_sums[::-1], side="right")
    return float((left_chances[::-1] * below[places]).sum())


def _sums_up_to(values: Floats, counts: Counts, limit: float) -> tuple[Floats, Floats]:
    sums = subset_sums(values, counts)
    kept = sums <= limit
    if counts.max(initial=1) == 1:
        sums = np.sort(sums[kept])
        return sums, np.full(len(sums), 0.5 ** len(counts))
    order = np.argsort(sums[kept])
    return sums[kept][order], subset_chances(counts)[kept][order]


@lru_cache(maxsize=64)
def _small_binomial(count: int) -> Floats:
    return np.array([math.comb(count, chosen) / 2**count for chosen in range(count + 1)])


def _large_binomial(count: int) -> Floats:
    # Ratios taken outward from the middle keep their precision and cannot overflow.
    chosen = np.arange((count + 1) // 2, count)
    upper = np.concatenate(([1.0], np.cumprod((count - chosen) / (chosen + 1))))
    weights = np.concatenate((upper[::-1], upper if count % 2 else upper[1:]))
    return np.asarray(weights / weights.sum())
