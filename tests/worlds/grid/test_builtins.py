"""The built-in grids against the textbooks' figures and Gymnasium's tables."""

from collections import Counter

import gymnasium
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from rlsim.files.formats.builtin_worlds import builtin
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.exact.policy_flips import flip_points
from rlsim.mdp.exact.solve import solve
from rlsim.mdp.policies import policy_from_names, uniform_policy
from rlsim.worlds.grid import Grid

AIMA = "0.851558 0.907808 0.957808 0  0.801558 0.700274 0  0.745308 0.695308 0.651416 0.427925"


def numbers(text):
    return [float(word) for word in text.split()]


def best(mdp, name):
    tied = solve(mdp).best
    return {mdp.action_name(pair) for pair in mdp.pairs(mdp.state_named(name)) if tied[pair]}


@pytest.mark.parametrize(
    ("name", "keys", "first", "values"),
    [
        ("toy-grid", {}, "0,0", "0.62 0.8 1 0  0.458 0.8 0  0.3122 0.458 0.62 0.458"),
        ("toy-grid", {"step_reward": -2}, "0,0", "-2.99 -1.1 1 0  -4.691 -1 0  -6.149 -4.61 -2.9 -1"),
        ("four-by-three", {}, "0,0", AIMA),
        ("small-grid", {}, "0,0", "0 -1 -2 -3"),
        ("jump-grid", {}, "0,0", "21.977485 24.419428 21.977485 19.419428 17.477485"),
        ("bridge", {}, "1,0", "1 -17.28 -30.4416 -36.55872 -25.776 -10.8 10"),
    ],
)
def test_optimal_values(name, keys, first, values):
    mdp, expected = builtin(name).changed(**keys).compile(), numbers(values)
    assert solve(mdp).values[mdp.state_named(first) :][: len(expected)] == approx(expected, rel=1e-6, abs=1.5e-6)


@pytest.mark.parametrize(
    ("name", "keys", "value"),
    [
        ("cliff-walking", {}, -13),
        ("windy-grid", {}, -15),
        ("windy-grid", {"moves": 8}, -7),
        ("dyna-maze", {}, 0.51334208),
        ("frozen-lake", {}, 0.54202593),
        ("frozen-lake-8x8", {}, 0.41464036),
        ("frozen-lake", {"gamma": 1}, 14 / 17),
        ("frozen-lake-8x8", {"gamma": 1}, 1),
    ],
)
def test_the_start_is_worth_its_figure_and_the_policy_earns_it(name, keys, value):
    mdp = builtin(name).changed(**keys).compile()
    exact = solve(mdp)
    assert (exact.start_value, evaluate(mdp, exact.policy).start_value) == approx((value, value), rel=1e-6, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("small-grid", "0 -14 -20 -22  -14 -18 -20 -20  -20 -20 -18 -14  -22 -20 -14 0"),
        ("jump-grid", "3.308996 8.789292 4.427619 5.322368 1.492179"),
    ],
)
def test_values_of_the_uniform_policy(name, values):
    mdp, expected = builtin(name).compile(), numbers(values)
    assert evaluate(mdp, uniform_policy(mdp)).values[: len(expected)] == approx(expected, rel=1e-6, abs=1.5e-6)


def test_paying_in_state_shifts_four_by_three_by_one_step():
    mdp = builtin("four-by-three").changed(rewards="in-state").compile()
    expected = np.array(numbers(AIMA)) - 0.04
    expected[[3, 6]] = 1, -1
    assert solve(mdp).values == approx(expected, abs=1.5e-6)
    assert mdp.has_state_rewards
    assert best(mdp, "0,3") == {"exit"}


def test_toy_grid_ties_and_gives_up():
    assert best(builtin("toy-grid").compile(), "2,0") == {"up", "right"}
    assert best(builtin("toy-grid").changed(step_reward=-2).compile(), "1,2") == {"right"}


def test_four_by_three_flips_at_eight_step_rewards():
    grid = builtin("four-by-three")
    flips = flip_points(lambda reward: grid.changed(step_reward=reward).compile(), -2, -0.001)
    expected = "-1.649707 -1.564259 -0.731138 -0.452624 -0.084989 -0.044833 -0.027357 -0.022145"
    assert flips == approx(numbers(expected), abs=1e-5)


def test_the_bridge_is_crossed_only_below_its_slip():
    assert best(builtin("bridge").changed(slip=0.01695).compile(), "1,1") == {"right"}
    assert best(builtin("bridge").changed(slip=0.01696).compile(), "1,1") == {"left"}


def test_always_up_never_ends_but_in_the_first_column():
    mdp = builtin("small-grid").compile()
    up = policy_from_names(mdp, {name: "up" for name in mdp.states if name not in ("0,0", "3,3")})
    values = evaluate(mdp, up).values.reshape(4, 4)
    assert values[:, 0] == approx([0, -1, -2, -3])
    assert np.isneginf(values[:, 1:].ravel()[:-1]).all()


def test_a_corridor_counts_the_terminal_reward():
    corridor = Grid(map=["S.+"], legend={"+": {"reward": 1, "terminal": True}}, rewards="in-state")
    assert solve(corridor.compile()).values == approx([0.81, 0.9, 1], abs=1e-6)


@pytest.mark.parametrize(
    ("name", "environment", "actions"),
    [
        ("frozen-lake", "FrozenLake-v1", "left down right up"),
        ("frozen-lake-8x8", "FrozenLake8x8-v1", "left down right up"),
        ("cliff-walking", "CliffWalking-v1", "up right down left"),
    ],
)
def test_the_table_is_gymnasiums(name, environment, actions):
    grid, theirs = builtin(name), gymnasium.make(environment).unwrapped
    mdp, places = grid.compile(), grid.layout.places
    table = mdp.table
    assert mdp.start == approx(theirs.initial_state_distrib[places])
    for pair, state in enumerate(mdp.state_of):
        ours, expected = Counter(), Counter()
        for each in mdp.outcomes(pair):
            ours[places[table.next_state[each]], table.reward[each], table.ends[each]] += table.probability[each]
        for chance, *outcome in theirs.P[places[state]][actions.split().index(mdp.action_name(pair))]:
            expected[tuple(outcome)] += chance
        assert ours == approx(expected)
