import numpy as np
import pytest

from rlsim.runs.compare.plot_data import comparison_plot
from rlsim.runs.compare.spec import ComparisonResult, ComparisonSpec, ConfidenceBand, CurveComparison


def drawn(mean, optimum=None, metric="return", notes=(), points=600, exact=True, **looks):
    mean = np.asarray(mean, float)
    asked = CurveComparison(algorithms=("sarsa:alpha=0.5",), episodes=len(mean), metric=metric)
    band = ConfidenceBand(
        "sarsa:alpha=0.5", np.arange(1.0, len(mean) + 1), mean, mean - 1, mean + 1, 0 * np.ones(len(mean)), 9, 0, 0
    )
    compared = ComparisonResult(asked, (band,), "Return", "episode", optimum, 1, 0, notes)
    return comparison_plot(compared, ComparisonSpec(comparison=asked, **looks), points, exact)


def test_a_short_curve_is_drawn_as_it_is():
    [band] = drawn([3, 1, 4, 1, 5]).compared.bands
    assert (band.x.tolist(), band.mean.tolist(), band.high.tolist()) == (
        [1, 2, 3, 4, 5],
        [3, 1, 4, 1, 5],
        [4, 2, 5, 2, 6],
    )


def test_smoothing_is_centred_and_narrows_at_the_ends():
    assert drawn([0, 3, 9, 0, 6], smoothing=3).compared.bands[0].mean.tolist() == [0, 4, 4, 5, 3]


def test_a_long_curve_is_binned_and_keeps_its_mean():
    values = np.random.default_rng(0).normal(size=60_000)
    [band] = drawn(values).compared.bands
    assert band.mean == pytest.approx(values.reshape(600, 100).mean(axis=1))
    assert band.x[[0, -1]].tolist() == [50.5, 59_950.5]


def test_bins_on_a_log_axis_keep_the_first_points_apart():
    [band] = drawn(np.arange(100_000), log_x=True).compared.bands
    assert band.x[:5].tolist() == [1, 2, 3, 4, 5]
    assert len(band.x) <= 600


def test_infinite_points_neither_spread_nor_stretch_the_axis():
    shown = drawn([-np.inf, -np.inf, -np.inf, 2, 4, np.nan], metric="policy-value", smoothing=3)
    assert shown.compared.bands[0].mean.tolist() == [-np.inf, -np.inf, 2, 3, 3, 4]
    assert 0.8 < shown.y_range[0] < 1 < 5 < shown.y_range[1] < 5.2


def test_wild_first_episodes_do_not_flatten_the_rest():
    cliff = [-2000, -600, -200, *[-50] * 97]
    shown = drawn(cliff, optimum=-13)
    assert -100 < shown.y_range[0] < -50 < -13 < shown.y_range[1]
    assert "off the plot" in shown.compared.notes[0]
    whole = drawn(cliff, optimum=-13, whole_range=True)
    assert whole.y_range[0] < -2000
    assert not whole.compared.notes


def test_an_error_that_soon_vanishes_is_shown_whole():
    assert drawn([5, 1, *[1e-9] * 98], metric="rms-error").y_range[1] > 5


def test_a_hidden_optimum_leaves_no_trace_in_the_range():
    shown = drawn([1, 2], optimum=100, exact=False)
    assert shown.compared.optimum is None
    assert shown.y_range == drawn([1, 2]).y_range


def test_a_log_axis_says_what_it_leaves_out():
    shown = drawn([-1, 10, 1000], log_y=True)
    assert 1 < shown.y_range[0] < 10
    assert "0 or less" in shown.compared.notes[0]


def test_notes_use_the_names_of_the_legend():
    assert drawn([1, 2], notes=("sarsa:alpha=0.5: 3 of 9 runs diverged",)).compared.notes == (
        "Sarsa: 3 of 9 runs diverged",
    )
