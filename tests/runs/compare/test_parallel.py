import threading
import tracemalloc

import numpy as np
import pytest
from scipy import stats

from rlsim.core.errors import InputError
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.runs.compare.parallel import compare
from rlsim.runs.compare.running_statistics import RunningStatistics
from rlsim.runs.compare.spec import CurveComparison
from tests.running import compared, graph, ran, setup, world


@pytest.mark.parametrize("metric", ["return", "regret", "rms-error", "policy-value"])
def test_the_numbers_do_not_depend_on_the_threads(metric):
    found = [
        compared("four-by-three", "sarsa", "q-learning", runs=21, episodes=30, metric=metric, threads=n) for n in (1, 5)
    ]
    for one, many in zip(found[0].bands, found[1].bands, strict=True):
        assert (one.mean.tobytes(), one.low.tobytes(), one.runs) == (many.mean.tobytes(), many.low.tobytes(), 21)


def test_a_band_is_students_interval_over_the_single_runs():
    band = compared("ten-armed-testbed", "ucb", runs=19, steps=3000, options={"seed": 5}).bands[0]
    rewards = [ran("ten-armed-testbed", "ucb", steps=3000, seed=seed).moves[-1].reward for seed in range(5, 24)]
    interval = stats.t.interval(0.95, 18, np.mean(rewards), stats.sem(rewards))
    assert (band.x[-1], band.mean[-1], band.low[-1], band.high[-1]) == pytest.approx(
        (3000, np.mean(rewards), *interval)
    )


def test_bands_cover_the_true_mean_95_times_in_100():
    noise = world(
        "bandit", arms=[{"name": name, "reward": {"distribution": "normal", "mean": 2, "sd": 3}} for name in "AB"]
    )
    band = compared(noise, "epsilon-greedy", runs=6, steps=20_000).bands[0]
    assert ((band.low <= 2) & (band.high >= 2)).mean() == pytest.approx(0.95, abs=0.006)


def test_episode_metrics_on_a_path_that_never_varies():
    always = {"policy": {"1": "left", "2": "left", "3": "right", "4": "up"}}
    metrics = {"return": 3, "discounted-return": 2.7, "length": 2, "optimal-action": 1, "regret": 4 * 3}
    for metric, last in metrics.items():
        found = compared("football", "td-prediction", runs=2, episodes=3, metric=metric, options=always)
        assert found.bands[0].mean[-1] == pytest.approx(last)


def test_each_testbed_run_is_scored_against_its_own_arms():
    singles = [ran("ten-armed-testbed", "epsilon-greedy", steps=50, seed=seed) for seed in range(4)]
    exact = [each.setup.problem.exact for each in singles]
    expected = {
        "regret": [
            (best.values[0] - best.q) @ each.tables.pair_visits for each, best in zip(singles, exact, strict=True)
        ],
        "policy-value": [best.q @ each.tables.policy for each, best in zip(singles, exact, strict=True)],
        "rms-error": [abs(best.values[0] - each.tables.values[0]) for each, best in zip(singles, exact, strict=True)],
    }
    for metric, each in expected.items():
        found = compared("ten-armed-testbed", "epsilon-greedy", runs=4, steps=50, metric=metric)
        assert found.bands[0].mean[-1] == pytest.approx(np.mean(each))
    assert compared("ten-armed-testbed", "ucb", runs=4, steps=1).optimum == pytest.approx(
        np.mean([each.values[0] for each in exact])
    )


def test_infinite_values_are_counted_and_left_out_of_the_mean():
    found = compared("cliff-walking", "sarsa:alpha=0.5", runs=20, episodes=60, metric="policy-value")
    singles = [ran("cliff-walking", "sarsa:alpha=0.5", episodes=60, seed=seed) for seed in range(20)]
    worth = np.array([evaluate(each.setup.problem.mdp, each.tables.policy).start_value for each in singles])
    band = found.bands[0]
    assert 0 < band.left_out[-1] == pytest.approx(np.isinf(worth).mean())
    assert band.mean[-1] == pytest.approx(worth[np.isfinite(worth)].mean())
    assert (band.mean[0], found.optimum) == (-np.inf, -13)
    assert "no finite value" in found.notes[0]


def test_the_optimum_is_one_that_every_curve_can_be_held_against():
    def level(subject, *algorithms):
        return compared(subject, *algorithms, runs=2, episodes=1).optimum

    assert level("small-grid", "td-prediction", "sarsa") == level("small-grid", "sarsa") == pytest.approx(-2)
    assert level("small-grid", "td-prediction") == pytest.approx(-256 / 14)
    assert level("cliff-walking", "sarsa", "mc-exploring-starts") is None
    arms = [ran("ten-armed-testbed", "ucb", steps=0, seed=seed).setup.problem.exact.q for seed in (0, 1)]
    assert level("ten-armed-testbed", "td-prediction") == pytest.approx(np.mean(arms))


def test_diverged_and_cut_runs_are_counted():
    wild = graph(("a", "go", "a", 1, 0.9), ("a", "go", "b", 0, 0.1), ("b", "go", "a", -5), gamma=1)
    found = compared(wild, "td-prediction:alpha=1,lambda=1", "td-prediction", runs=5, steps=25_000)
    assert [(band.diverged, band.cut, band.left_out[-1]) for band in found.bands] == [(5, 0, 1), (0, 5, 0)]
    assert "5 of 5 runs diverged" in found.notes[0]
    assert "cut short" in found.notes[1]


def test_a_study_is_the_mean_of_each_values_curve():
    study = {"parameter": "epsilon", "values": [0, 0.1, 0.5]}
    band = compared("ten-armed-testbed", "epsilon-greedy", runs=30, steps=2500, study=study).bands[0]
    curves = compared("ten-armed-testbed", *(f"epsilon-greedy:epsilon={each}" for each in band.x), runs=30, steps=2500)
    assert band.mean == pytest.approx([each.mean.mean() for each in curves.bands])


def test_planners_are_compared_by_sweeps():
    sweeps = "value-iteration", "value-iteration:sweep=in-place"
    synchronous, in_place = compared("frozen-lake", *sweeps, sweeps=50, metric="rms-error").bands
    assert 0 < in_place.mean[-1] < synchronous.mean[-1] < synchronous.mean[0]


@pytest.mark.parametrize(
    ("subject", "name", "keys", "message"),
    [
        (
            "random-walk",
            "td-prediction",
            {"episodes": 5, "metric": "policy-value"},
            "learns no policy. Choose from return",
        ),
        ("three-armed-bandit", "ucb", {"steps": 5, "metric": "length"}, "one pull. Choose from return, rms-error"),
        ("toy-grid", "value-iteration", {"sweeps": 5}, "Choose from rms-error, policy-value"),
        ("toy-grid", "value-iteration", {"episodes": 5}, "runs for sweeps"),
        ("toy-grid", "thompson", {"episodes": 5}, "needs a bandit"),
        ("toy-grid", "sarsa", {}, "one of episodes, steps or sweeps"),
    ],
)
def test_a_misfit_is_refused_with_what_fits(subject, name, keys, message):
    with pytest.raises(InputError, match=message):
        compared(subject, name, **keys)


def test_a_huge_request_gives_an_estimate_and_can_be_cancelled():
    results = compare(
        setup("cliff-walking", "sarsa"), CurveComparison(algorithms=("sarsa",), runs=10**9, episodes=10**5)
    )
    first = next(each for each in results if each.progress > 0)
    results.close()
    assert first.seconds_left > 86_400
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("rlsim-compare")]


def test_memory_does_not_grow_with_the_runs():
    def peak(runs):
        tracemalloc.start()
        compared("football", "q-learning", runs=runs, steps=2000, threads=1)
        return (tracemalloc.get_traced_memory()[1], tracemalloc.stop())[0]

    compared("football", "q-learning", runs=2, episodes=2)
    assert peak(20_480) < 1.5 * peak(2_048)  # both fill their blocks


@pytest.mark.filterwarnings("error")
def test_runs_that_agree_have_no_spread_however_large_they_are():
    block, total = RunningStatistics(1), RunningStatistics(1)
    block.set(0, np.full((3, 1), 1e200))
    total.merge(block)
    assert np.concatenate(total.interval()).tolist() == [1e200] * 3
