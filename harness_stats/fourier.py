"""The share of subsets whose sum is at most a limit, by inverting the Laplace transform.

The transform is a product with one factor a value. It is summed by the trapezoid rule along a
line through the saddlepoint, so a tiny share is as precise as a large one. No factor exceeds 1,
so a few values are enough to rule out nearly every frequency, and the work is linear.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from harness_stats.conventions import SMALLEST_P, Floats
from harness_stats.saddlepoint import chosen_chances, log_bound, tilt_to
from harness_stats.subsets import Counts

FREQUENCIES = 8192
LATTICE_TOLERANCE = 1e-16
TOLERANCE = 3e-7
# With more of the answer than this in the high frequencies, sums pile up on single points.
LUMPY_SHARE = 5e-4
CELLS_AT_ONCE = 2**16
# log cosh x in powers of x², good to 2e-10 where |x| is under the radius.
LOG_COSH = (1 / 2, -1 / 12, 1 / 45, -17 / 2520, 31 / 14175)
SERIES_RADIUS = 0.25

Complexes = NDArray[np.complex128]


@dataclass(frozen=True)
class Inversion:
    share: float
    lumpy: bool


def lattice_share(values: Floats, counts: Counts, limit: float) -> float:
    """Exact but for float rounding. The values are whole numbers, in descending order."""
    limit = math.floor(limit)
    rate, bound, length = _contour(values, counts, limit, LATTICE_TOLERANCE)
    if bound < math.log(SMALLEST_P):
        return 0.0
    half = math.ceil(length / 2)
    period = 2 * half + 1
    chances = chosen_chances(values, rate)
    frequencies = np.arange(half + 1) * (2 * math.pi / period)
    floors = np.full(half + 1, math.log(LATTICE_TOLERANCE))
    frequencies, _ = _screen(values, counts, chances, frequencies, floors, series_rate=math.inf)
    logs = _log_transform(values, counts, chances, frequencies) + 1j * frequencies * limit
    terms = np.exp(logs) / -np.expm1(-rate - 1j * frequencies)
    return _trapezoid(terms) / period * math.exp(bound)


def smooth_share(values: Floats, counts: Counts, limit: float, *, lean: int) -> Inversion:
    """For any positive values, in descending order, with `limit` at most half their sum.

    Where the answer is lumpy, sums too close to the limit to tell apart from it count as
    within it if `lean` is 1, and as beyond it if `lean` is -1.
    """
    values, limit = values / values[0], limit / float(values[0])
    rate, bound, period = _contour(values, counts, limit, TOLERANCE)
    if bound < math.log(SMALLEST_P):
        return Inversion(0.0, lumpy=False)
    chances = chosen_chances(values, rate)
    frequencies = np.arange(FREQUENCIES) * (2 * math.pi / period)
    highest = frequencies[-1]
    floors = np.log(np.maximum(frequencies / rate, 1) * TOLERANCE)
    frequencies, large = _screen(values, counts, chances, frequencies, floors, series_rate=rate)
    points = rate + 1j * frequencies
    logs = _log_transform(values[:large], counts[:large], chances[:large], frequencies)
    logs += _log_series(values[large:], counts[large:], points)
    terms = np.exp(logs + 1j * frequencies * limit) / points
    total = _trapezoid(terms)
    lumpy = bool(2 * np.abs(terms[frequencies > highest / 4]).sum() > LUMPY_SHARE * total)
    if lumpy:
        blur = 4 / highest
        total = _trapezoid(terms * np.exp((blur * points) ** 2 / 2 + lean * 3 * blur * points))
    return Inversion(total / period * math.exp(bound), lumpy)


def _contour(
    values: Floats, counts: Counts, limit: float, tolerance: float
) -> tuple[float, float, float]:
    """The line's real part, the log bound there, and a period that keeps aliases negligible."""
    variance = float((counts * values**2).sum()) / 4
    shortfall = float((counts * values).sum()) / 2 - limit
    # Near the middle the saddlepoint meets the pole at 0, so stay clear of it.
    rate = 2 / math.sqrt(variance)
    if (counts * values * chosen_chances(values, rate)).sum() > limit:
        rate = tilt_to(values, counts, limit, start=max(rate, shortfall / variance)).rate
    bound = log_bound(values, counts, limit, rate)
    far_alias = max(0.0, log_bound(values, counts, limit, 2 * rate))
    return rate, bound, (far_alias - min(bound, 0) - math.log(tolerance)) / rate


def _screen(
    values: Floats,
    counts: Counts,
    chances: Floats,
    frequencies: Floats,
    floors: Floats,
    *,
    series_rate: float,
) -> tuple[Floats, int]:
    """The frequencies that may matter, and how many values are too large for the series."""
    room = -2 * floors
    done = 0
    while done < len(values):
        if values[done] * math.hypot(series_rate, frequencies[-1]) < 2 * SERIES_RADIUS:
            break
        block = slice(done, done + max(8, CELLS_AT_ONCE // 8 // len(frequencies)))
        # Single precision is several times faster, and this only decides what to skip.
        halves = (values[block] / 2).astype(np.float32)
        depths = (3.999999 * chances[block] * (1 - chances[block])).astype(np.float32)
        waves = np.sin(np.multiply.outer(halves, frequencies.astype(np.float32)))
        waves *= waves
        waves *= -depths[:, None]
        waves += 1
        room = room + np.einsum("i,ij->j", counts[block].astype(np.float32), np.log(waves))
        alive = room > 0
        frequencies, room, done = frequencies[alive], room[alive], block.stop
    return frequencies, done


def _log_transform(
    values: Floats, counts: Counts, chances: Floats, frequencies: Floats
) -> Complexes:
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


def _log_series(values: Floats, counts: Counts, points: Complexes) -> Complexes:
    """`_log_transform` of small values, from their power sums."""
    logs = -0.5j * points.imag * float((counts * values).sum())
    if len(values):
        squares, powers = (values / 2) ** 2, counts.astype(np.float64)
        for order, coefficient in enumerate(LOG_COSH, start=1):
            powers *= squares
            raised = points ** (2 * order)
            logs += coefficient * powers.sum() * (raised - raised[0])
    return np.asarray(logs, dtype=np.complex128)


def _trapezoid(terms: Complexes) -> float:
    """The sum over all frequencies, given those from 0 up."""
    return float(2 * terms.real.sum() - terms[0].real)
