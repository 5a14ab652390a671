"""γ = 1, where episodes need not end."""

from math import inf

import numpy as np
import pytest

from benchmarks import worlds as large
from rlsim.core.errors import InputError
from rlsim.mdp.exact.evaluate import NoTotalError, evaluate
from rlsim.mdp.exact.solve import solve
from rlsim.mdp.policies import uniform_policy
from tests.mdp import oracle
from tests.mdp.tables import actions, always, four_by_three, graph, grid, small_grid


def see_saw(there, back, leave=None):
    leaving = {} if leave is None else {"leave": [(1, None, leave)]}
    return graph({"A": {"go": [(1, "B", there)], **leaving}, "B": {"go": [(1, "A", back)]}})


def test_small_worlds_agree_with_trying_every_policy():
    assert set(map(oracle.check, range(500))) == {"finite", "+∞", "−∞", "no total"}


def test_waiting_for_ever_can_be_best():
    mdp = graph({"A": {"take": [(1, "B", 1)], "wait": [(1, "A", 0)]}, "B": {"pay": [(1, None, -2)]}})
    exact = solve(mdp)
    assert list(exact.values) == [0, -2]
    assert actions(mdp, exact.policy, "A") == ["wait"]


def test_a_fair_bet_is_a_free_loop():
    assert solve(graph({"A": {"bet": [(0.1, "A", 3), (0.3, "A", -1), (0.6, "A", 0)]}})).values[0] == 0


def test_only_the_walled_in_lose_for_ever_and_they_lose_slowly():
    mdp = grid("x#.. .#.+", step=-1, tiles={"x": -9})
    exact = solve(mdp)
    assert list(exact.values) == [-inf, 0, 1, -inf, 1, 0]
    assert actions(mdp, exact.policy, "1,0") == ["right"]
    assert exact.start_value == -inf


def test_a_paying_loop_is_held_by_the_exported_policy():
    mdp = four_by_three(0.01)
    exact = solve(mdp)
    assert (exact.values[mdp.live] == inf).all()
    assert list(evaluate(mdp, exact.policy).values) == list(exact.values)


@pytest.mark.parametrize(
    ("back", "leave", "value"), [(-0.999999, 5, inf), (-1.000001, 5, 5), (-1.000001, None, -inf), (-1, 5, 5)]
)
def test_mixed_signs_go_by_the_average_reward(back, leave, value):
    assert solve(see_saw(1, back, leave)).values[0] == value


@pytest.mark.parametrize(("step", "pays"), [(-1, True), (-20, False)])
def test_mixed_signs_in_a_large_world(step, pays):
    mdp = large.grid(large.field(30, "+", {"o": 0.004}), 1, step * 0.5).compile()
    exact = solve(mdp)
    assert (np.isinf(exact.values[mdp.live]) == pays).all()
    assert evaluate(mdp, exact.policy).values == pytest.approx(exact.values)


@pytest.mark.parametrize("leave", [None, 0.5])
def test_a_loop_that_cancels_has_no_total(leave):
    with pytest.raises(NoTotalError, match=r"state '[AB]' is on an endless loop.*γ below 1"):
        solve(see_saw(1, -1, leave))


def test_a_way_out_does_not_hide_a_loop_that_cancels():
    back_or_out = {"back": [(1, "A", -1)], "out": [(1, "C", 1)]}
    with pytest.raises(NoTotalError, match="state 'B'"):
        solve(graph({"A": {"go": [(1, "B", 1)]}, "B": back_or_out, "C": {"pay": [(1, None, -1.5)]}}))


def test_a_toss_between_the_infinities_has_no_total():
    toss = {"toss": [(0.5, "up", 0), (0.5, "down", 0)]}
    with pytest.raises(NoTotalError, match="state 'A' may end up"):
        solve(graph({"A": toss, "up": {"stay": [(1, "up", 1)]}, "down": {"stay": [(1, "down", -1)]}}))


def test_the_uniform_policy_on_the_small_grid():
    mdp = small_grid()
    book = [0, -14, -20, -22, -14, -18, -20, -20, -20, -20, -18, -14, -22, -20, -14, 0]
    assert evaluate(mdp, uniform_policy(mdp)).values == pytest.approx(book)


def test_always_up_ends_only_in_the_first_column():
    mdp = small_grid()
    values = evaluate(mdp, always(mdp, "up")).values.reshape(4, 4)
    assert list(values[:, 0]) == [0, -1, -2, -3]
    assert np.isneginf(values).sum() == 11


def test_a_long_random_walk():
    length = 20_000
    mdp = large.grid(np.array([["."] * length + ["+"]]), 1, -1, 0).compile()
    place = np.arange(length)
    steps = 2 * (length * (length + 1) - place * (place + 1))
    assert evaluate(mdp, uniform_policy(mdp)).values[:-1] == pytest.approx(2 - steps, rel=1e-9)


def against_the_drift(length, step):
    def walk(s):
        return [(0.9, max(s - 1, 0), step), (0.1, s + 1, step or float(s + 1 == length))]

    return graph({s: {"walk": walk(s)} if s < length else {} for s in range(length + 1)})


@pytest.mark.parametrize("length", [30, 300])
def test_episodes_of_astronomical_length_keep_their_digits(length):
    steps = sum(10 * (9 ** (s + 1) - 1) // 8 for s in range(length))
    assert solve(against_the_drift(length, -1)).values[0] == pytest.approx(-steps, rel=1e-9)
    assert solve(against_the_drift(length, 0)).values[:-1] == pytest.approx(1, rel=1e-9)


def test_values_past_the_largest_number_are_refused():
    with pytest.raises(InputError, match="past what a number can hold"):
        solve(grid("...", 0.99, step=1e307))


@pytest.mark.parametrize(("step", "pays"), [(-0.5, True), (-2, False)])
def test_a_loop_that_barely_pays_is_found_in_a_wide_world(step, pays):
    cells = large.field(80)
    cells[1, 30] = cells[40, 40] = "o"
    mdp = large.grid(cells, 1, step).compile()
    exact = solve(mdp)
    assert (np.isinf(exact.values[mdp.live]) == pays).all()
    assert evaluate(mdp, exact.policy).values == pytest.approx(exact.values)


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_exits_in_a_large_world_end_the_episode(gamma):
    mdp = large.grid(large.field(30, "+", {"-": 0.02}), gamma).changed(rewards="in-state").compile()
    moves, rewards = oracle.dense(mdp)
    values = solve(mdp).values
    assert mdp.per_state(np.maximum, rewards + gamma * moves @ values) == pytest.approx(values, abs=1e-9)
