"""The experiments of Sutton and Barto, 2nd edition, each within the range that holds at its number of runs."""

import numpy as np
import pytest

from tests.running import compared, ran


def test_cliff_walking():
    sarsa, q_learning = compared(
        "cliff-walking", "sarsa:alpha=0.5", "q-learning:alpha=0.5", runs=200, episodes=500
    ).bands
    assert -32 < sarsa.mean[400:].mean() < -23
    assert -54 < q_learning.mean[400:].mean() < -46


def test_windy_grid():
    assert (
        150 < compared("windy-grid", "sarsa:alpha=0.5", runs=100, steps=8000, metric="episodes").bands[0].mean[-1] < 175
    )


@pytest.mark.parametrize(("planning", "earliest", "latest"), [(0, 20, 33), (5, 4, 7), (50, 2, 4)])
def test_dyna_maze(planning, earliest, latest):
    band = compared("dyna-maze", f"dyna-q:planning_steps={planning}", runs=100, episodes=50, metric="length").bands[0]
    assert earliest <= band.x[band.mean < 25][0] <= latest


def test_random_walk():
    methods = "td-prediction:alpha=0.05,initial=0.5", "mc-prediction:alpha=0.02,initial=0.5,visits=every"
    td, monte_carlo = compared("random-walk", *methods, runs=1000, episodes=100, metric="rms-error").bands
    assert 0.027 < td.mean[-1] < 0.043
    assert 0.075 < monte_carlo.mean[-1] < 0.091


def test_maximization_bias():
    found = compared(
        "maximization-bias", "q-learning", "double-q-learning", runs=5000, episodes=300, metric="optimal-action"
    )
    single, double = (1 - band.mean.min() for band in found.bands)
    assert 0.92 < single < 0.97
    assert 0.48 < double < 0.54


@pytest.mark.parametrize(
    ("epsilon", "metric", "low", "high"),
    [
        (0, "return", 0.97, 1.10),
        (0, "optimal-action", 0.31, 0.41),
        (0.01, "return", 1.24, 1.38),
        (0.01, "optimal-action", 0.54, 0.65),
        (0.1, "return", 1.30, 1.43),
        (0.1, "optimal-action", 0.77, 0.83),
    ],
)
def test_ten_armed_testbed(epsilon, metric, low, high):
    band = compared(
        "ten-armed-testbed", f"epsilon-greedy:epsilon={epsilon}", runs=2000, steps=1000, metric=metric
    ).bands[0]
    assert low < band.mean[900:].mean() < high


@pytest.mark.parametrize(("name", "most_wrong"), [("mc-exploring-starts", 12), ("mc-on-policy", 22)])
def test_blackjack_control(name, most_wrong):
    found = ran("blackjack", name, episodes=500_000)
    assert np.count_nonzero((found.tables.policy > 0) & ~found.setup.problem.exact.best) <= most_wrong
