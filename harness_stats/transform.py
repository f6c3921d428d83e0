"""The Laplace transform of a random subset's sum, and the line along which to invert it.

The line passes through the saddlepoint, so a tiny share comes out as precise as a large one.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness_stats.conventions import Floats
from harness_stats.saddlepoint import chosen_chances, log_bound, tilt_to
from harness_stats.subsets import Counts

CELLS_AT_ONCE = 2**16

Complexes = NDArray[np.complex128]


class Contour(NamedTuple):
    """The line's real part, the log of Chernoff's bound there, and the shortest safe period."""

    rate: float
    bound: float
    period: float


def contour(values: Floats, counts: Counts, limit: float, tolerance: float) -> Contour:
    """Sampling the line adds copies of the share a period apart, which must stay negligible."""
    variance = float((counts * values**2).sum()) / 4
    shortfall = float((counts * values).sum()) / 2 - limit
    # Near the middle the saddlepoint meets the pole at 0, so stay clear of it.
    rate = 2 / math.sqrt(variance)
    if (counts * values * chosen_chances(values, rate)).sum() > limit:
        rate = tilt_to(values, counts, limit, start=max(rate, shortfall / variance)).rate
    bound = log_bound(values, counts, limit, rate)
    far_copy = max(0.0, log_bound(values, counts, limit, 2 * rate))
    return Contour(rate, bound, (far_copy - min(bound, 0) - math.log(tolerance)) / rate)


def log_transform(
    values: Floats, counts: Counts, chances: Floats, frequencies: Floats
) -> Complexes:
    """The log of the transform at each frequency, less its log at frequency 0."""
    logs = np.zeros(len(frequencies), dtype=np.complex128)
    rows = max(1, CELLS_AT_ONCE // len(frequencies))
    for start in range(0, len(values), rows):
        block = slice(start, start + rows)
        angles = np.multiply.outer(values[block], frequencies)
        chance, weights = chances[block, None], counts[block].astype(np.float64)
        drops = 2 * chance * np.sin(angles / 2) ** 2
        with np.errstate(divide="ignore"):
            moduli = np.log1p(-np.minimum(2 * (1 - chance) * drops, 1)) / 2
        logs.real += np.einsum("i,ij->j", weights, moduli)
        logs.imag -= np.einsum("i,ij->j", weights, np.arctan2(chance * np.sin(angles), 1 - drops))
    return logs


def trapezoid(terms: Complexes) -> float:
    """The sum over all frequencies, given those from 0 up."""
    return float(2 * terms.real.sum() - terms[0].real)
