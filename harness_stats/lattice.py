"""Recognises differences that are small multiples of one step, as stored with few digits."""

import numpy as np

from harness_stats.conventions import Floats

MOST_STEPS = 1000
# How far a value may lie from its multiple: as a share of the largest value, and of the step.
SHARE_OF_LARGEST = 2e-5
SHARE_OF_STEP = 1e-3
SINGLE_PRECISION = 3e-7
SIXTH_DECIMAL = 1e-6
# Rounding leaves few variants of one multiple. Values packed closer than this truly differ.
MOST_VARIANTS = 12
CHANCE_FIT = 1e-3

_STEP_COUNTS = np.arange(1.0, MOST_STEPS + 1)


def find_step(magnitudes: Floats) -> float | None:
    """The largest step of which every magnitude is a multiple, or None."""
    ordered = np.sort(magnitudes[magnitudes > 0])
    if not len(ordered):
        return None
    shares = ordered / ordered[-1]
    counts = _STEP_COUNTS
    slacks = np.minimum(_allowed_miss(ordered) * counts, SHARE_OF_STEP)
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
    multiples = np.rint(shares * counts[0])
    if not step or _is_coincidence(multiples, float(misses.max())):
        return None
    return step if _is_rounding(shares, multiples, misses / counts[0]) else None


def _allowed_miss(ordered: Floats) -> float:
    """As a share of the largest value. Small values stored with six decimals keep fewer digits."""
    largest = float(ordered[-1])
    if 1e-4 < largest < 0.1 and _distance_to_whole(ordered / SIXTH_DECIMAL).max() < 1e-6:
        return 2 * SIXTH_DECIMAL / largest
    return SHARE_OF_LARGEST


def _distance_to_whole(values: Floats) -> Floats:
    return np.abs(values - np.rint(values))


def _is_coincidence(multiples: Floats, miss: float) -> bool:
    """Whether so few values would fit as well by chance. Any two fit some fine enough step."""
    others = int(np.count_nonzero(np.diff(multiples)))
    return others > 0 and bool(multiples[-1] * (2 * miss) ** others > CHANCE_FIT)


def _is_rounding(shares: Floats, multiples: Floats, misses: Floats) -> bool:
    """Whether the misses look like lost digits, rather than like small real differences."""
    vanishing = int(np.count_nonzero(multiples == 0))
    worst = misses[vanishing:].max()
    # Beside an outlier every ordinary difference is near 0, and must not be snapped to it.
    if vanishing and (2 * vanishing >= len(shares) or shares[vanishing - 1] >= 4 * worst):
        return False
    if worst <= SINGLE_PRECISION:
        return True
    gaps = np.diff(shares)
    return bool(gaps[gaps > 1e-11].min(initial=1) * MOST_VARIANTS >= worst)
