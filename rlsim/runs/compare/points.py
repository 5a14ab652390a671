"""The counts at which a comparison measures its runs, and how a study makes one score of them."""

import numpy as np

from rlsim.core.arrays import Ints
from rlsim.runs.compare.spec import CurveComparison
from rlsim.runs.metrics import LOGGED, METRICS

_MAX_LOGGED_POINTS = 200_000
_MAX_SAMPLED_POINTS = 200


def scored_at_end(comparison: CurveComparison) -> bool:
    """Whether a study scores a run by its last point, rather than by the mean of all its points."""
    return comparison.final or METRICS[comparison.metric].cumulative


def bin_size(comparison: CurveComparison) -> int:
    """How many counts each point stands for, which is a power of two. A study's mean needs only one point."""
    if comparison.metric not in LOGGED:
        return 1
    points = 1 if comparison.studies and not comparison.final else _MAX_LOGGED_POINTS
    return 1 << ((comparison.length - 1) // points).bit_length()


def measured_counts(comparison: CurveComparison) -> Ints:
    """The last count of each bin, or up to 200 counts if the metric needs the learned tables."""
    length, size = comparison.length, bin_size(comparison)
    if comparison.metric in LOGGED:
        return np.minimum(np.arange(size, length + size, size), length)
    if comparison.studies and comparison.final and not METRICS[comparison.metric].cumulative:
        return np.array([length])
    if length <= _MAX_SAMPLED_POINTS:
        return np.arange(1, length + 1)
    spaced = np.geomspace if comparison.by_ratio and not comparison.studies else np.linspace
    return np.unique(spaced(1, length, _MAX_SAMPLED_POINTS).round().astype(int))


def score_phrase(comparison: CurveComparison) -> str:
    """What each point of a study is, as in "the mean over 500 episodes"."""
    cumulative = METRICS[comparison.metric].cumulative
    summary = "the total after" if cumulative else "the value after" if comparison.final else "the mean over"
    return f"{summary} {comparison.length:,} {comparison.unit}"
