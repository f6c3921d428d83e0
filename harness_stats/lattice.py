"""Recognises differences that are small multiples of one step, as stored with few digits."""

import numpy as np

from harness_stats.conventions import Floats

MOST_STEPS = 1000
# How far a value may lie from its multiple: as a share of the largest value, and of the step.
SIX_DECIMALS = 2e-5
SINGLE_PRECISION = 3e-7
SHARE_OF_STEP = 1e-3
# Rounding leaves few variants of one multiple. Values packed closer than this truly differ.
MOST_VARIANTS = 12

_STEP_COUNTS = np.arange(1.0, MOST_STEPS + 1)
_SLACKS = np.minimum(SIX_DECIMALS * _STEP_COUNTS, SHARE_OF_STEP)


def find_step(magnitudes: Floats) -> float | None:
    """The largest step of which every magnitude is a multiple, or None."""
    ordered = np.sort(magnitudes[magnitudes > 0])
    if not len(ordered):
        return None
    shares = ordered / ordered[-1]
    counts, slacks = _STEP_COUNTS, _SLACKS
    probe = shares[len(shares) // 2]
    while True:
        fitting = _distance_to_whole(counts * probe) <= slacks
        counts, slacks = counts[fitting], slacks[fitting]
        if not len(counts):
            return None
        misses = _distance_to_whole(shares * counts[0])
        if misses.max() <= slacks[0]:
            break
        probe = shares[misses.argmax()]
    step = float(ordered[-1] / counts[0])
    return step if step and _is_rounding(shares, misses / counts[0]) else None


def _distance_to_whole(values: Floats) -> Floats:
    return np.abs(values - np.rint(values))


def _is_rounding(shares: Floats, misses: Floats) -> bool:
    """Whether the misses look like lost digits, rather than like small real differences."""
    vanishing = int(np.searchsorted(shares, SIX_DECIMALS, side="right"))
    worst = misses[vanishing:].max()
    # Beside an outlier every ordinary difference is near 0, and must not be snapped to it.
    if vanishing and (2 * vanishing >= len(shares) or shares[vanishing - 1] >= 4 * worst):
        return False
    if worst <= SINGLE_PRECISION:
        return True
    gaps = np.diff(shares)
    return bool(gaps[gaps > 1e-11].min(initial=1) * MOST_VARIANTS >= worst)
