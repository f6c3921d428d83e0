"""The share of subsets of any values whose sum is at most a limit, by inverting the transform.

The transform is a product with one factor a value. No factor exceeds 1, so a few values are
enough to rule out nearly every frequency, and the work is linear.
"""

import math
from typing import NamedTuple

import numpy as np

from harness_stats.conventions import SMALLEST_P, Floats
from harness_stats.saddlepoint import chosen_chances
from harness_stats.subsets import Counts
from harness_stats.transform import Complexes, contour, log_transform, trapezoid

FREQUENCIES = 8192
TOLERANCE = 3e-7
# With more of the answer than this in the high frequencies, sums pile up on single points.
LUMPY_SHARE = 5e-4
# log cosh x in powers of x², good to 2e-10 where |x| is under the radius.
LOG_COSH = (1 / 2, -1 / 12, 1 / 45, -17 / 2520, 31 / 14175)
SERIES_RADIUS = 0.25


class Inversion(NamedTuple):
    share: float
    lumpy: bool


def smooth_share(
    values: Floats, counts: Counts, limit: float, *, lean: int = 1, resolution: int = FREQUENCIES
) -> Inversion:
    """For any positive values, in descending order, with `limit` at most half their sum.

    Where the answer is lumpy, sums too close to the limit to tell apart from it count as
    within it if `lean` is 1, and as beyond it if `lean` is -1.
    """
    values, limit = values / values[0], limit / float(values[0])
    rate, bound, period = contour(values, counts, limit, TOLERANCE)
    if bound < math.log(SMALLEST_P):
        return Inversion(0.0, lumpy=False)
    chances = chosen_chances(values, rate)
    frequencies = np.arange(resolution, dtype=np.float64) * (2 * math.pi / period)
    highest = frequencies[-1]
    frequencies, large = _screen(values, counts, chances, frequencies, rate)
    points = rate + 1j * frequencies
    logs = log_transform(values[:large], counts[:large], chances[:large], frequencies)
    logs += _log_series(values[large:], counts[large:], points)
    logs += 1j * frequencies * limit
    terms = np.exp(logs)
    terms /= points
    total = trapezoid(terms)
    lumpy = bool(2 * np.abs(terms[frequencies > highest / 4]).sum() > LUMPY_SHARE * total)
    if lumpy:
        blur = 4 / highest
        total = trapezoid(terms * np.exp((blur * points) ** 2 / 2 + lean * 3 * blur * points))
    return Inversion(total / period * math.exp(bound), lumpy)


def _screen(
    values: Floats, counts: Counts, chances: Floats, frequencies: Floats, rate: float
) -> tuple[Floats, int]:
    """The frequencies that may matter, and how many values are too large for the series."""
    room = -2 * np.log(np.maximum(frequencies / rate, 1) * TOLERANCE, dtype=np.float32)
    done = 0
    while done < len(values):
        if values[done] * math.hypot(rate, frequencies[-1]) < 2 * SERIES_RADIUS:
            break
        block = slice(done, done + max(8, FREQUENCIES // len(frequencies)))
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


def _log_series(values: Floats, counts: Counts, points: Complexes) -> Complexes:
    """`log_transform` of small values, from their power sums."""
    logs = -0.5j * points.imag * float((counts * values).sum())
    if len(values):
        squares, powers = (values / 2) ** 2, counts.astype(np.float64)
        for order, coefficient in enumerate(LOG_COSH, start=1):
            powers *= squares
            raised = points ** (2 * order)
            logs += coefficient * powers.sum() * (raised - raised[0])
    return np.asarray(logs, dtype=np.complex128)
