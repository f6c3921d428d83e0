"""Chooses how to count the subsets whose sum is at most a limit."""

import math
from typing import NamedTuple

import numpy as np

from harness_stats.conventions import Floats
from harness_stats.convolution import lattice_share
from harness_stats.fourier import smooth_share
from harness_stats.subsets import Counts, share_at_most, state_bits, subset_chances, subset_sums

ALWAYS_COUNTED = 30
# Limits on log2(states): where counting is the quickest way, and where it is still affordable.
QUICK_BITS = 20
AFFORDABLE_BITS = 34
LEADING_BITS = 17
# Groups' totals can be far more steps than any item is. Past this they are as good as continuous.
WIDEST_LATTICE = 2048
# Values whose joint spread is below this share of the whole are resolved on their own scale.
FINE_SHARE = 0.01
MOST_BRANCHES = 24


class Tail(NamedTuple):
    share: float
    method: str


def lower_tail(
    values: Floats,
    counts: Counts,
    limit: float,
    *,
    on_lattice: bool = False,
    lean: int = 1,
    branches: int = MOST_BRANCHES,
) -> Tail:
    """For distinct positive values in descending order. No subset sums to exactly `limit`."""
    if limit < 0:
        return Tail(0.0, "exact")
    # A value above the limit halves the share and does nothing else. This removes most outliers.
    fits = values <= limit
    factor = math.ldexp(1, -int(counts[~fits].sum()))
    values, counts = values[fits], counts[fits]
    total = float((values * counts).sum())
    if total <= limit:
        return Tail(factor, "exact")
    if counts.sum() <= ALWAYS_COUNTED or state_bits(counts) <= QUICK_BITS:
        share, method = share_at_most(values, counts, limit), "exact"
    elif limit > total / 2:
        beyond, method = lower_tail(
            values, counts, total - limit, on_lattice=on_lattice, lean=-lean, branches=branches
        )
        share = 1 - beyond
    elif on_lattice and values[0] <= WIDEST_LATTICE:
        share, method = lattice_share(values, counts, int(limit)), "exact-lattice"
    else:
        share, method = _off_lattice(values, counts, limit, lean, branches)
    return Tail(factor * share, method)


def _off_lattice(values: Floats, counts: Counts, limit: float, lean: int, branches: int) -> Tail:
    inversion = smooth_share(values, counts, limit, lean=lean)
    if not inversion.lumpy:
        return Tail(inversion.share, "fourier")
    if state_bits(counts) <= AFFORDABLE_BITS:
        return Tail(share_at_most(values, counts, limit), "exact")
    return Tail(_by_scale(values, counts, limit, lean, branches) or inversion.share, "fourier")


def _by_scale(
    values: Floats, counts: Counts, limit: float, lean: int, branches: int
) -> float | None:
    """List the sums of the large values, and ask the small ones only where they can decide."""
    spreads = np.sqrt(np.cumsum((counts * (values / values[0]) ** 2)[::-1])[::-1])
    cut = int((spreads > FINE_SHARE * spreads[0]).sum())
    if cut == len(values) or state_bits(counts[:cut]) > LEADING_BITS:
        return None
    fine, fine_counts = values[cut:], counts[cut:]
    rooms = limit - subset_sums(values[:cut], counts[:cut])
    chances = subset_chances(counts[:cut])
    middle = float((fine * fine_counts).sum()) / 2
    reach = min(middle, 3 * float(spreads[cut] * values[0]))  # six standard deviations
    share = float(chances[rooms > middle + reach].sum())
    undecided = np.abs(rooms - middle) <= reach
    open_rooms, which = np.unique(rooms[undecided], return_inverse=True)
    if not share or len(open_rooms) > branches:
        return None
    each = branches // max(len(open_rooms), 1) - 1
    for room, chance in zip(open_rooms, np.bincount(which, chances[undecided]), strict=True):
        share += chance * lower_tail(fine, fine_counts, float(room), lean=lean, branches=each).share
    return float(share)
