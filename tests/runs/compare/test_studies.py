"""Studies of a world's key, families of curves and long runs, each held against plain comparisons."""

import json
import tracemalloc

import numpy as np
import pytest

import rlsim
from rlsim.cli.entry import execute
from rlsim.core.errors import InputError
from rlsim.runs.compare.plot_data import comparison_plot
from rlsim.runs.compare.spec import ComparisonSpec

SMALL = {"runs": 6, "episodes": 8}


def score(world, text, **keys):
    return rlsim.compare(world, text, **SMALL | keys)[text].mean.mean()


def test_a_study_of_gamma_runs_on_each_world_and_has_each_optimum():
    gammas, metric = [0.5, 0.9], {"metric": "discounted-return"}
    study = rlsim.compare("four-by-three", "sarsa:alpha=0.3", study=("gamma", gammas), **SMALL, **metric)
    worlds = [rlsim.load("four-by-three").changed(gamma=gamma) for gamma in gammas]
    [band] = study.values()
    assert band.mean == pytest.approx([score(world, band.label, **metric) for world in worlds])
    assert study.optimum is None
    assert study.optima["optimal"][1] == pytest.approx([rlsim.solve(world).start_value for world in worlds])


def test_a_planner_s_last_policy_is_optimal_at_every_chance_of_heads():
    keys = {"sweeps": 40, "metric": "policy-value", "final": True}
    study = rlsim.compare("gambler", "value-iteration", study=("p", [0.25, 0.4]), **keys)
    assert study["value-iteration"].mean == pytest.approx(study.optima["optimal"][1], abs=1e-6)


def test_the_world_s_key_is_named_apart_where_a_parameter_has_its_name():
    def transitions(state, action, alpha=0.5):
        yield 1, state, alpha, True

    world = rlsim.from_function(transitions, actions=["go"], start=0)
    assert rlsim.compare(world, "sarsa", study=("world.alpha", [0.2]), **SMALL)["sarsa"].mean == pytest.approx([0.2])
    assert rlsim.compare(world, "sarsa", study=("alpha", [0.2]), **SMALL)["sarsa"].mean == pytest.approx([0.5])


def test_a_study_of_two_parameters_has_a_curve_for_each_value_of_the_second():
    study = rlsim.compare("toy-grid", "n-step-sarsa", study={"alpha": [0.1, 0.5], "n": [1, 4]}, **SMALL)
    assert list(study) == ["n-step-sarsa:n=1", "n-step-sarsa:n=4"]
    for text, band in study.items():
        assert band.mean == pytest.approx([score("toy-grid", f"{text},alpha={alpha}") for alpha in (0.1, 0.5)])
    assert list(study.compared.labels.values()) == ["n = 1", "n = 4"]


def test_each_algorithm_varies_its_own_parameter():
    own, size = [("epsilon", [0.1, 0.5]), ("c", [0.5, 1, 2])], {"runs": 6, "episodes": None, "steps": 30}
    study = rlsim.compare("ten-armed-testbed", ["epsilon-greedy", "ucb"], study=own, **size)
    for (text, band), (key, values) in zip(study.items(), own, strict=True):
        assert band.mean == pytest.approx([score("ten-armed-testbed", f"{text}:{key}={x}", **size) for x in values])
    assert [[bool(cell) for cell in row[1:]] for row in study.summary()[1]] == [[1, 0], [1, 1], [0, 1], [0, 1]]


def test_a_family_of_seeds_draws_the_single_runs():
    keys = {"runs": 1, "episodes": 5, "metric": "start-value"}
    curves = rlsim.compare("random-walk", "td-prediction:alpha=0.5", family=("seed", [3, 4]), **keys)
    alone = [rlsim.run("random-walk", "td-prediction:alpha=0.5", episodes=5, seed=seed).values["C"] for seed in (3, 4)]
    assert [band.mean[-1] for band in curves.values()] == pytest.approx(alone)
    assert curves.optimum == pytest.approx(0.5)
    errors = rlsim.compare("random-walk", "td-prediction:alpha=0.5", runs=2, episodes=5, seed=3, metric="start-error")
    assert errors["td-prediction:alpha=0.5"].mean[-1] == pytest.approx(np.mean((np.array(alone) - 0.5) ** 2))


def test_a_study_of_an_action_s_chance_follows_the_short_corridor_s_formula():
    chances, keys = np.array([0.3, 0.6]), {"sweeps": 2000, "metric": "start-value", "final": True}
    study = rlsim.compare("short-corridor", "policy-evaluation", study=("policy.right", chances), **keys)
    assert study["policy-evaluation"].mean == pytest.approx((2 * chances - 4) / (chances * (1 - chances)))


def test_a_log_axis_measures_the_first_counts():
    [band] = rlsim.compare(
        "random-walk", "td-prediction", runs=1, episodes=5000, metric="rms-error", log_x=True
    ).values()
    assert band.x[[0, 1, 2, -1]].tolist() == [1, 2, 3, 5000]


@pytest.mark.parametrize("metric", ["return", "regret"])
def test_the_bins_of_a_long_run_keep_its_mean_and_its_total(metric):
    def curve(steps):
        return rlsim.compare("three-armed-bandit", "ucb", runs=1, steps=steps, metric=metric)["ucb"]

    whole, binned = curve(200_000), curve(400_003)
    assert binned.x[[0, 1, -2, -1]].tolist() == [4, 8, 400_000, 400_003]
    expected = whole.mean[3::4] if metric == "regret" else whole.mean.reshape(-1, 4).mean(axis=1)
    assert binned.mean[:50_000] == pytest.approx(expected)


def test_ten_million_steps_take_little_memory():
    rlsim.compare("toy-grid", "q-learning", runs=2, steps=2)
    tracemalloc.start()
    rlsim.compare("toy-grid", "q-learning", runs=2, steps=10_000_000)
    assert (tracemalloc.get_traced_memory()[1], tracemalloc.stop())[0] < 50e6


def test_the_plot_says_when_it_is_smaller_than_the_book_s():
    compared = rlsim.compare("toy-grid", "sarsa", **SMALL).compared

    def notes(runs):
        spec = ComparisonSpec(comparison=compared.comparison, book={"runs": runs, "length": 8})
        return comparison_plot(compared, spec).compared.notes

    assert notes(100) == ("This is 6 runs of 8 episodes. The book has 100 runs of 8 episodes.",)
    assert notes(6) == ()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"study": ("gama", [0.5])}, "Did you mean 'gamma'"),
        ({"study": ("gamma", [1.5])}, "the world: gamma"),
        ({"study": ("policy.upp", [0.5])}, "Did you mean 'up'"),
        ({"study": {"alpha": [0.5], "epsilon": [0.5], "gamma": [0.5]}}, "at most one more"),
        ({"study": [("alpha", [0.5]), ("epsilon", [0.5])]}, "one for each of the 1"),
        ({"study": ("alpha", [0.5]), "family": ("alpha", [0.1])}, "cannot both"),
        ({"family": ("seed", range(51))}, "at most 50"),
        ({"family": ("seed", [0.5])}, "seed"),
        ({"family": ("alpha", [0.5, 0.5])}, "each value once"),
        ({"final": True}, "only a study"),
        ({"y_range": (1, 0)}, "lower number"),
    ],
)
def test_a_wrong_study_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        rlsim.compare("toy-grid", "sarsa", **SMALL, **keys)


def test_the_command_takes_each_kind_of_study(capsys):
    def curves(options):
        assert execute(f"compare toy-grid --runs 2 --episodes 2 --json -a sarsa {options}".split()) == 0
        return {text: curve["x"] for text, curve in json.loads(capsys.readouterr().out)["curves"].items()}

    assert curves("--study alpha=0.1,1 --study gamma=0.5,1") == {"sarsa:gamma=0.5": [0.1, 1], "sarsa:gamma=1": [0.1, 1]}
    assert curves("-a dyna-q --study-each alpha=1/2 --study-each planning_steps=3") == {"sarsa": [0.5], "dyna-q": [3]}


@pytest.mark.parametrize(
    ("world", "algorithm"),
    [
        ("easy21", "sarsa-lambda:alpha=average,epsilon=inverse-visits:1:100"),
        ("four-by-three", "semi-gradient-sarsa:features=groups,groups=2"),
        ("ten-armed-testbed", "epsilon-greedy"),
    ],
)
def test_q_error_is_the_mean_squared_error_over_all_states_and_actions(world, algorithm):
    def error(seed):
        learned = rlsim.run(world, algorithm, episodes=50, seed=seed)
        return np.nanmean((learned.q.array - rlsim.solve(world, seed=seed).q.array) ** 2)

    [band] = rlsim.compare(world, algorithm, runs=16, episodes=50, metric="q-error").values()
    assert band.mean[-1] == pytest.approx(np.mean([error(seed) for seed in range(16)]))


def test_a_changing_world_measures_q_and_weights_as_they_are_after_the_change():
    world = rlsim.load("four-by-three", changes=[{"at_step": 20, "set": {"step_reward": -1}}])
    learned, exact = rlsim.run(world, "semi-gradient-sarsa", steps=99), rlsim.solve(rlsim.load(world, step_reward=-1))
    for metric, expected in (
        ("q-error", np.nanmean((learned.q.array - exact.q.array) ** 2)),
        ("weight-norm", np.linalg.norm(learned.weights)),
    ):
        [band] = rlsim.compare(world, "semi-gradient-sarsa", runs=1, steps=99, metric=metric).values()
        assert band.mean[-1] == pytest.approx(expected)


def test_q_error_is_refused_where_no_q_is_learned():
    with pytest.raises(InputError, match="td-prediction does not learn Q"):
        rlsim.compare("random-walk", "td-prediction", episodes=5, metric="q-error")
