"""A run's curves in a fixed amount of memory: when the bins are full, neighbours are merged."""

import numpy as np

from rlsim.core.arrays import Floats

BINS = 512


def shift_at(count: int) -> int:
    """Once this many have been logged, a bin holds 2^shift of them."""
    return (count // BINS).bit_length()


def capacity_at(count: int) -> int:
    """The count at which the bins will next be full."""
    return BINS << shift_at(count)


def merge_bins(log: Floats) -> None:
    """Merge the bins of a log [bin, measure] in pairs, leaving its second half empty."""
    log[: BINS // 2] = log[0::2] + log[1::2]
    log[BINS // 2 :] = 0


def binned(log: Floats, count: int) -> tuple[Floats, Floats, Floats]:
    """For each bin in use: the count that it ends at, its sums, and its means."""
    width = 1 << shift_at(count)
    ends = np.minimum(np.arange(1, -(-count // width) + 1) * width, count)
    sums = log[: len(ends)].copy()
    return ends.astype(float), sums, sums / np.diff(ends, prepend=0)[:, None]
