"""The answers beside a linear learner, against the book's numbers and against dense algebra."""

import numpy as np
import pytest

import rlsim

BAIRD = "features=world,weights=1 1 1 1 1 1 10 1,updating=expected"
OFF_POLICY = {"policy": "painted", "behaviour": "world"}


def test_the_thousand_state_walk_has_the_books_best_fit_and_fixed_point():
    result = rlsim.run("random-walk-1000", "semi-gradient-td:updating=expected")
    fit = result.fit
    assert fit.true_values["1"] == pytest.approx(-0.921960, abs=1e-6)
    assert sum(fit.mu.values()) == pytest.approx(1)
    assert fit.mu["500"] > 1 / 83.152  # every episode starts there
    assert (fit.best_fit.weights[0], fit.best_fit.value_error) == pytest.approx((-0.830053, 0.054377), abs=1e-6)
    fixed = fit.td_fixed_point
    assert (*fixed.weights[[0, -1]], fixed.value_error) == pytest.approx((-0.693224, 0.730535, 0.116735), abs=1e-6)
    assert (fit.value_error, fit.projected_bellman_error) == pytest.approx((0.116735, 0), abs=1e-6)
    assert "best fit 0.054377" in "\n".join(result.notes)


def test_td_with_lambda_one_has_the_best_fit_as_its_fixed_point():
    fit = rlsim.run("random-walk-1000", "semi-gradient-td:lambda=1,features=polynomial,degree=12", episodes=1).fit
    assert fit.td_fixed_point.values.array == pytest.approx(fit.best_fit.values.array, abs=1e-7)


def test_bairds_errors_are_those_of_dense_algebra():
    result = rlsim.run("baird", f"tdc:{BAIRD},alpha=0.005,beta=0.05", sweeps=5, **OFF_POLICY)
    x = np.c_[np.diag([2.0] * 6 + [1]), [1] * 6 + [2]]
    values = x @ result.weights
    projected = x @ np.linalg.pinv(x) @ (0.99 * values[6] - values)  # μ is uniform
    assert result.fit.value_error == pytest.approx(np.sqrt(np.mean(values**2)))
    assert result.fit.projected_bellman_error == pytest.approx(np.sqrt(np.mean(projected**2)))


def test_comparisons_show_each_of_bairds_methods():
    texts = (
        f"semi-gradient-td:{BAIRD},alpha=0.01",
        f"tdc:{BAIRD},alpha=0.005,beta=0.05",
        f"emphatic-td:{BAIRD},alpha=0.03",
    )

    def last(metric):
        return [
            band.mean[-1] for band in rlsim.compare("baird", texts, sweeps=1000, metric=metric, **OFF_POLICY).values()
        ]

    assert last("weight-norm")[0] == pytest.approx(np.linalg.norm([114.433716] * 6 + [6.850030, 335.001209]))
    assert last("projected-bellman-error")[1] < 0.01 < 1 < last("value-error")[1]
    assert last("value-error")[2] < 0.01


@pytest.mark.parametrize("metric", ["value-error", "projected-bellman-error", "weight-norm"])
def test_a_sampled_comparison_measures_what_its_runs_do(metric):
    text = "semi-gradient-td:features=groups,groups=4"
    runs = [rlsim.run("random-walk-19", text, episodes=5, seed=seed) for seed in range(3)]
    each = [
        np.linalg.norm(run.weights) if metric == "weight-norm" else getattr(run.fit, metric.replace("-", "_"))
        for run in runs
    ]
    band = rlsim.compare("random-walk-19", [text], runs=3, episodes=5, metric=metric)[text]
    assert band.mean[-1] == pytest.approx(np.mean(each))


def test_what_has_no_fit_says_why():
    with pytest.raises(rlsim.InputError, match="prediction"):
        _ = rlsim.solve("baird").fit
    with pytest.raises(rlsim.InputError, match="not a linear method"):
        rlsim.compare("random-walk-19", ["td-prediction"], metric="projected-bellman-error")
    with pytest.raises(rlsim.InputError, match="no features"):
        _ = rlsim.run("random-walk-19", "td-prediction", episodes=1).fit.best_fit


def test_access_controls_differential_values_solve_the_average_reward_equations():
    from rlsim.worlds.recipes.access_control import actions, states, transitions

    result = rlsim.solve("access-control")
    values = result.differential_values
    for state in states(10):
        backups = [sum(p * (r + values[s]) for p, s, r, _ in transitions(state, a)) for a in actions(state)]
        assert max(backups) - values[state] == pytest.approx(2.747642, abs=1e-6)
    assert "2.747642" in "\n".join(result.notes)
    assert np.isfinite([value for _, value, _ in result.summary()[1]]).all()
    assert rlsim.solve("four-by-three").differential_values is None


@pytest.mark.parametrize("form", ["fit", "features", "weights"])
def test_each_form_of_a_linear_run_is_rendered(form, tmp_path):
    rlsim.render(rlsim.run("baird", f"tdc:{BAIRD}", sweeps=20, **OFF_POLICY), tmp_path / "a.svg", form=form)
    words = {"fit": "TD fixed point", "features": "2 of 8 features active", "weights": "√PBE"}[form]
    assert words in (tmp_path / "a.svg").read_text(encoding="utf-8")
    with pytest.raises(rlsim.InputError, match="no form"):
        rlsim.render("baird", tmp_path / "b.svg", form=form)


def test_typed_experience_updates_the_weights_of_the_worlds_own_features():
    rows = [{"from": "A", "action": "go", "to": "B"}, {"from": "B", "action": "go", "to": "B"}]
    world = {"kind": "graph", "gamma": 0.5, "start": "A", "transitions": rows, "features": {"A": [1, 2], "B": [0, 1]}}
    exercise = {"alpha": 0.1, "weights": 1, "experience": [(1, "A", "go", 4, "B")]}
    own = rlsim.run(world, "semi-gradient-q-learning", **exercise)
    assert own.weights.ravel() == pytest.approx([1.15, 1.3])  # δ = 4 + 0.5 × 1 − 3
    chosen = rlsim.run(world, "semi-gradient-q-learning", features="one-hot", **exercise)
    assert chosen.weights.ravel() == pytest.approx([1.35, 1])
