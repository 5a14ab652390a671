"""The linear methods against their tabular twins, against plain versions, and against the book's numbers."""

from functools import partial

import numpy as np
import pytest

import rlsim
from rlsim.algorithms.engine.episode_loop import LoopOptions
from rlsim.core.errors import InputError
from rlsim.core.progress import RunLimit
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.mdp.exact.visitation import state_distribution
from rlsim.mdp.policies import uniform_policy
from rlsim.runs.linear.sampled_run import LinearBatch
from rlsim.runs.tabular.run_batch import LogSizes
from tests.algorithms.linear import plain
from tests.running import ran, setup

BAIRD = {"policy": "painted", "behaviour": "world", "weights": [1, 1, 1, 1, 1, 1, 10, 1]}


@pytest.mark.parametrize(
    ("linear", "tabular"),
    [
        ("gradient-mc", "mc-prediction:alpha=0.1,visits=every"),
        ("semi-gradient-td", "td-prediction"),
        ("semi-gradient-td:lambda=0.8", "td-prediction:lambda=0.8"),
        (
            "semi-gradient-td:lambda=0.8,traces=replacing,weights=1",
            "td-prediction:lambda=0.8,traces=replacing,initial=1",
        ),
        ("semi-gradient-sarsa", "sarsa"),
        ("semi-gradient-sarsa:exploration=softmax", "sarsa:exploration=softmax"),
        ("semi-gradient-sarsa:n=4", "n-step-sarsa"),
        ("semi-gradient-sarsa:lambda=0.9", "sarsa-lambda"),
        ("semi-gradient-q-learning", "q-learning"),
    ],
)
@pytest.mark.parametrize("world", ["four-by-three", "football"])
def test_with_one_hot_features_a_method_is_its_tabular_twin(world, linear, tabular):
    mine, twin = (ran(world, text, steps=2000, seed=5, max_episode_steps=15) for text in (linear, tabular))
    assert mine.moves == twin.moves
    for table in "values", "q", "policy", "known":
        np.testing.assert_equal(getattr(mine.tables, table), getattr(twin.tables, table))


def learned_and_steps(run_setup):
    """A run's weights after some episodes, and its steps in the form that the plain versions take."""
    batch = LinearBatch(run_setup, np.array([1]), LogSizes(moves=512))
    batch.advance(RunLimit(episodes=8), LoopOptions())
    agent, features, mdp = batch.run_state.agent, batch.features, batch.mdp
    by_state, behaviour = features.at(agent.observations[0]).toarray(), run_setup.behaviour_policy()

    def x(state, pair):
        block = [1] if len(features.shape) == 1 else np.eye(features.shape[0])[mdp.action[pair]]
        return np.kron(block, by_state[state])

    steps = [
        (
            x(step["state"], step["pair"]),
            step["reward"],
            x(step["next_state"], step["next_pair"]) * (not step["terminated"]),
            1 if behaviour is None else agent.policy[0, step["pair"]] / behaviour[step["pair"]],
            step["terminated"] or step["truncated"],
        )
        for step in batch.run_state.moves[0, : agent.progress["steps"][0]]
    ]
    return agent.extra.w[0], steps


PREDICTION = {
    "gradient-mc:alpha=0.02": partial(plain.gradient_mc, alpha=0.02),
    "semi-gradient-td:alpha=0.02,n=3": partial(plain.n_step_td, alpha=0.02, n=3),
    "semi-gradient-td:alpha=0.02,lambda=0.7": partial(plain.td_lambda, alpha=0.02, lambda_=0.7),
    "true-online-td:alpha=0.05,lambda=0.7": partial(plain.online_lambda_return, alpha=0.05, lambda_=0.7),
    "lstd:lambda=0.5,epsilon=2": partial(plain.lstd, lambda_=0.5, epsilon=2),
    "tdc:alpha=0.02,beta=0.05": partial(plain.tdc, alpha=0.02, beta=0.05),
    "emphatic-td:alpha=0.005,lambda=0.3": partial(plain.td_lambda, alpha=0.005, lambda_=0.3, emphatic=True),
}
CONTROL = {
    "semi-gradient-sarsa:alpha=0.02,n=3": partial(plain.n_step_td, alpha=0.02, n=3),
    "semi-gradient-sarsa:alpha=0.02,lambda=0.7,traces=accumulating": partial(plain.td_lambda, alpha=0.02, lambda_=0.7),
    "true-online-sarsa:alpha=0.05,lambda=0.7": partial(plain.online_lambda_return, alpha=0.05, lambda_=0.7),
}
METHODS = (
    PREDICTION | CONTROL | {"differential-sarsa:alpha=0.02,beta=0.1": partial(plain.differential, alpha=0.02, beta=0.1)}
)


@pytest.mark.parametrize(
    ("text", "world", "features", "off_policy"),
    [
        *((text, "four-by-three", "fourier,degree=2", False) for text in PREDICTION | CONTROL),
        *((text, "four-by-three", "tiles,tiles=2,tilings=3", True) for text in PREDICTION),
        *((text, "cart-pole", "polynomial,degree=1", False) for text in PREDICTION | CONTROL),
        *((text, "mountain-car", "tiles", False) for text in METHODS if not text.startswith("lstd")),
    ],
)
def test_a_method_makes_the_updates_of_its_plain_version(text, world, features, off_policy):
    subject, options = builtin(world).changed(gamma=0.9), {"max_episode_steps": 20}
    if off_policy:
        mdp = subject.compile()
        leaning = {"up": 0.4, "right": 0.3, "down": 0.2, "left": 0.1}
        policy = {name: leaning for state, name in enumerate(mdp.states) if mdp.action_counts[state] == 4}
        options |= {"policy": policy, "behaviour": "uniform"}
    weights, steps = learned_and_steps(setup(subject, f"{text},weights=0.3,features={features}", **options))
    assert (len({step[3] for step in steps}) > 1) == off_policy
    assert weights == pytest.approx(METHODS[text](steps, np.full(len(weights), 0.3), 0.9), rel=1e-7, abs=1e-8)


def test_replay_learns_from_the_very_steps_that_were_taken():
    """On a ring of observations that has wrapped many times, a replayed step must still be one that physics allows."""
    run_setup = setup("mountain-car", "semi-gradient-q-learning:features=tiles,replay=2,buffer=30", max_episode_steps=1)
    batch = LinearBatch(run_setup, np.array([0]), LogSizes())
    batch.advance(RunLimit(steps=500), LoopOptions())
    ring, stored = batch.run_state.agent.observations[0], batch.run_state.agent.extra.own.steps[0]
    before, after = ring[stored["state"]], ring[stored["next_state"]]
    assert len(ring) < 500
    assert after[:, 1] == pytest.approx(0.001 * (stored["pair"] % 3 - 1.0) - 0.0025 * np.cos(3 * before[:, 0]))


def test_replay_brings_the_maze_s_reward_back_to_its_start_sooner():
    run = partial(rlsim.run, "dyna-maze", "semi-gradient-q-learning", episodes=8, alpha=0.5)
    assert run(replay=0).start_value == 0 < run(replay=20).start_value


def test_on_the_long_walk_the_sweeps_reach_the_best_fit_and_the_td_fixed_point():
    sweep = partial(rlsim.run, "random-walk-1000", features="groups", updating="expected")
    assert sweep("gradient-mc").weights[0] == pytest.approx(-0.830053, abs=1e-6)
    for name in "semi-gradient-td", "lstd":
        assert sweep(name).weights[[0, -1]] == pytest.approx([-0.693224, 0.730535], abs=1e-6)
    fixed_point = sweep("lstd").weights  # TDC would take a million sweeps to get there, but must not leave it
    assert sweep("tdc", weights=fixed_point, sweeps=100).weights == pytest.approx(fixed_point)
    assert sweep("true-online-td", lambda_=1).weights == pytest.approx(sweep("gradient-mc").weights)


@pytest.mark.parametrize("text", ["gradient-mc", "semi-gradient-td:n=3", "lstd:lambda=0.5", "tdc", "emphatic-td"])
def test_sampled_updates_settle_where_the_expected_ones_do(text):
    run = partial(rlsim.run, "random-walk-19", text, features="groups", groups=4)
    assert run(episodes=20_000).weights == pytest.approx(run(updating="expected").weights, abs=0.05)


def test_mu_is_the_share_of_the_steps():
    walk, baird = builtin("random-walk").compile(), builtin("baird").compile()
    assert state_distribution(walk, uniform_policy(walk))[walk.live] == pytest.approx(
        np.array([1, 2, 3, 2, 1]) / 9, 1e-12
    )
    assert state_distribution(baird, uniform_policy(baird)) == pytest.approx([1 / 12] * 6 + [1 / 2], 1e-12)


def test_baird_s_weights_grow_as_in_the_book():
    result = rlsim.run("baird", "semi-gradient-td", alpha=0.01, updating="expected", sweeps=1000, **BAIRD)
    assert result.weights == pytest.approx([114.433716] * 6 + [6.850030, 335.001209], abs=1e-6)


def test_each_part_of_the_deadly_triad_is_needed_to_diverge():
    def run(**changes):
        return rlsim.run("baird", "semi-gradient-td", alpha=0.01, **BAIRD | changes)

    sampled, expected = partial(run, steps=100_000), partial(run, updating="expected", sweeps=5000)
    assert "deadly triad" in sampled().snapshot.message
    assert expected().values.array.max() > 1e6
    assert sampled(features="one-hot", steps=0).values.array == pytest.approx([3] * 6 + [12])
    for switched_off in {"behaviour": None}, {"features": "one-hot"}:
        assert max(np.abs(each(**switched_off).values.array).max() for each in (sampled, expected)) < 12
    assert np.abs(expected(lambda_=1).values.array).max() < 0.01


def test_tdc_and_emphatic_td_are_stable_on_baird_s_example():
    sweep = partial(rlsim.run, "baird", updating="expected", **BAIRD)
    values = sweep("tdc", alpha=0.005, beta=0.05, sweeps=2000).values.array
    assert np.abs(0.99 * values[-1] - values).max() < 0.03  # the Bellman error, which these features can represent
    assert sweep("emphatic-td", alpha=0.03, sweeps=5000).values.array == pytest.approx(np.zeros(7), abs=1e-6)


def test_a_behaviour_must_cover_the_policy():
    with pytest.raises(InputError, match="behaviour: it never takes 'dashed' in state '1'"):
        rlsim.run("baird", "tdc", steps=1, behaviour="painted")


def test_differential_sarsa_nears_the_best_average_reward():
    result = rlsim.run("access-control", "differential-sarsa", steps=1_000_000)
    assert rlsim.evaluate("access-control", result).average_reward == pytest.approx(2.747642, abs=0.1)
