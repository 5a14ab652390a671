"""Which actions are best where the values alone cannot tell: far from a goal, near γ = 1, and with no end."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from benchmarks import worlds as large
from rlsim.mdp.exact.optimality import check_optimality
from rlsim.mdp.exact.solve import solve, solve_epsilon_soft
from tests.mdp import rational
from tests.mdp.tables import actions, always, graph, grid


def best_names(mdp, solution):
    return {mdp.action_names[action] for action in mdp.action[solution.best]}


def assert_best_actions_are_exact(mdp):
    exact = solve(mdp)
    pairs = rational.rows(mdp, rational.as_typed(mdp.gamma))
    _, best = rational.optimum(mdp, pairs, rational.choice_of(mdp, exact.policy))
    assert exact.best.tolist() == best
    assert check_optimality(mdp, exact.policy, exact).optimal


@pytest.mark.parametrize(
    ("length", "gamma", "step", "slip"),
    [
        (300, 0.9, -1, 0),
        (300, 0.9, -0.04, 0.2),
        (200, 0.5, 0.1, 0.2),
        (40, 0.01, -3, 0),
        (1200, 0.5, 0, 0),
        (20_000, 0.9, -1, 0.2),
        (5000, 0.99, -1000, 0),
    ],
)
def test_a_corridor_of_any_length_leads_to_its_goal(length, gamma, step, slip):
    mdp = large.grid(np.array([["."] * length + ["+"]]), gamma, step, slip).compile()
    exact = solve(mdp)
    assert best_names(mdp, exact) == best_names(mdp, solve_epsilon_soft(mdp, 0.1)) == {"right"}
    assert check_optimality(mdp, always(mdp, "right"), exact).optimal
    away = check_optimality(mdp, always(mdp, "left"), exact)
    assert (away.optimal_from_start, len(away.mistakes)) == (False, length)


def test_one_wrong_step_far_from_the_goal_is_a_mistake_with_its_true_loss():
    mdp = grid("." * 400 + "T", 0.9, -1, terminals={"T": -1})
    policy = always(mdp, "right")
    policy[:4] = always(mdp, "left")[:4]
    verdict = check_optimality(mdp, policy, solve(mdp))
    assert not verdict.optimal_from_start
    assert [(state, loss) for state, _, _, loss in verdict.mistakes] == [(0, pytest.approx(0.9**400, rel=1e-9, abs=0))]


def test_the_way_through_a_maze_is_the_shortest():
    discounted, undiscounted = (large.grid(large.maze(41), gamma, -1, 0).compile() for gamma in (0.9, 1))
    assert (solve(discounted).best == solve(undiscounted).best).all()


def test_true_ties_survive_far_from_the_goal():
    mdp = large.grid(large.field(40), 0.3, -1, 0).compile()
    assert actions(mdp, solve(mdp).best, "0,0") == ["right", "down"]
    assert best_names(mdp, solve(mdp)) == {"right", "down"}


def test_each_room_may_have_its_own_step_reward():
    assert_best_actions_are_exact(grid("." * 60 + "+" + "m" * 60, 0.5, -1, tiles={"m": -2}))


@given(
    st.integers(30, 70),
    st.sampled_from("+-."),
    st.sampled_from([0.1, 0.3, 0.5]),
    st.sampled_from([-2, -0.04, 0, 0.25]),
    st.sampled_from([0, 0.5]),
)
def test_corridors_agree_with_fractions(length, left_end, gamma, step, slip):
    assert_best_actions_are_exact(grid(left_end + "." * length + "G", gamma, step, slip, {"+": 1, "-": -9, "G": 3}))


@pytest.mark.parametrize("gamma", [0.999, 0.99999, 0.999999, 0.9999999, 1 - 1e-10])
def test_a_small_loss_on_every_step_is_no_tie(gamma):
    choices = {"x": [(0.75, "A", 2), (0.25, "B", 4)], "y": [(1, "B", 4)]}
    mdp = graph({"A": choices, "B": {"x": [(1, "A", 0)]}}, gamma)
    exact = solve(mdp)
    assert actions(mdp, exact.best, "A") == ["y"]
    assert check_optimality(mdp, exact.policy, exact).optimal
    assert [mistake.state for mistake in check_optimality(mdp, always(mdp, "x"), exact).mistakes] == [0]


@st.composite
def worlds_and_policies(draw, gammas, rewards):
    """Up to five states. Sure moves are common, and so are periodic loops and parts with no way between them."""
    states = range(draw(st.integers(1, 5)))
    targets = st.sampled_from([*states, None] if draw(st.booleans()) else states)

    def outcomes():
        probabilities = draw(st.sampled_from([[1], [1], [0.5, 0.5], [0.75, 0.25]]))
        return [(probability, draw(targets), draw(rewards)) for probability in probabilities]

    table = {state: {str(action): outcomes() for action in range(draw(st.integers(1, 3)))} for state in states}
    mdp = graph(table, draw(st.sampled_from(gammas)))
    return mdp, np.bincount(
        [draw(st.sampled_from(mdp.pairs(state))) for state in states], minlength=mdp.pair_count
    ) * 1.0


@given(worlds_and_policies([0, 0.5, 0.9, 0.999, 0.999999], st.integers(-2, 4)))
def test_discounted_verdicts_agree_with_fractions(case):
    mdp, policy = case
    pairs, choice = rational.rows(mdp, rational.as_typed(mdp.gamma)), rational.choice_of(mdp, policy)
    own, (right, best) = rational.values_of(pairs, choice), rational.optimum(mdp, pairs, choice)
    # A loss of the order of (1 − γ)² a step is under the tolerance for ties.
    gaps = [right[state] - rational.backed_up(row, right) for row, state in zip(pairs, mdp.state_of, strict=True)]
    assume(not any(0 < gap < Fraction(1, 10**10) for gap in gaps))
    exact = solve(mdp)
    verdict = check_optimality(mdp, policy, exact)
    assert exact.best.tolist() == best
    assert (verdict.optimal, verdict.optimal_from_start) == (own == right, own[0] == right[0])


@given(worlds_and_policies([1], st.integers(1, 4)) | worlds_and_policies([1], st.integers(-4, -1)))
def test_average_rewards_agree_with_fractions(case):
    mdp, policy = case
    pairs, choice = rational.rows(mdp, rational.ALMOST_ONE), rational.choice_of(mdp, policy)

    def averages(values):
        return [round(float((1 - rational.ALMOST_ONE) * values[state]), 12) for state in choice]

    own, right = averages(rational.values_of(pairs, choice)), averages(rational.optimum(mdp, pairs, choice)[0])
    assume(right[0])
    exact = solve(mdp)
    verdict = check_optimality(mdp, policy, exact)
    assert exact.average_rewards == pytest.approx(right)
    assert averages(rational.values_of(pairs, rational.choice_of(mdp, exact.policy))) == right
    assert (verdict.average_reward, verdict.optimal_average_reward) == pytest.approx((own[0], right[0]))
    assert verdict.optimal_from_start == (own[0] == right[0])
    assert verdict.optimal == (own == right) or not all(right)


@pytest.mark.parametrize(("low", "high"), [(1, 2), (-2, -1), (1e-30, 2e-30), (1, 1.000001)])
def test_of_two_endless_loops_only_the_better_is_optimal(low, high):
    mdp = graph({"A": {"low": [(1, "A", low)], "high": [(1, "A", high)]}})
    exact = solve(mdp)
    verdict = check_optimality(mdp, always(mdp, "low"), exact)
    assert actions(mdp, exact.best, "A") == actions(mdp, exact.policy, "A") == ["high"]
    assert (verdict.optimal, verdict.average_reward, verdict.optimal_average_reward) == (False, low, high)
    assert verdict.mistakes == ((0, 0, (1,), high - low),)
    assert check_optimality(mdp, always(mdp, "high"), exact).optimal


@pytest.mark.parametrize(("stay", "best"), [(1.4, "toss"), (1.6, "stay")])
def test_a_toss_between_two_loops_is_worth_their_mean(stay, best):
    choices = {"toss": [(0.5, "B", 9), (0.5, "C", 9)], "stay": [(1, "A", stay)]}
    mdp = graph({"A": choices, "B": {"stay": [(1, "B", 1)]}, "C": {"stay": [(1, "C", 2)]}})
    exact = solve(mdp)
    assert actions(mdp, exact.best, "A") == [best]
    assert exact.average_rewards == pytest.approx([max(stay, 1.5), 1, 2])


def test_a_detour_does_not_change_the_average_reward():
    mdp = graph({"A": {"slow": [(1, "B", 1)], "fast": [(1, "B", 5)]}, "B": {"slow": [(1, "B", 2)]}})
    assert actions(mdp, solve(mdp).policy, "A") == ["fast"]
    assert check_optimality(mdp, always(mdp, "slow"), solve(mdp)).optimal


def test_a_large_world_that_mixes_quickly_has_the_average_of_the_discounted_limit():
    endless, discounted = (large.random_mdp(5000, gamma=gamma).compile() for gamma in (1, 1 - 1e-6))
    assert solve(endless).average_rewards == pytest.approx(1e-6 * solve(discounted).values, rel=1e-4)


def test_the_better_of_two_nearly_equal_loops_is_worth_a_long_journey():
    mdp = grid("a" + "." * 300 + "b", step=-1, tiles={"a": 1, "b": 1 + 1e-7})
    exact = solve(mdp)
    assert exact.average_rewards == pytest.approx(1 + 1e-7, rel=1e-10, abs=0)
    assert actions(mdp, exact.best, "0,0") == actions(mdp, exact.best, "0,1") == ["right"]


def test_a_policy_with_a_finite_total_reports_no_average():
    mdp = grid("..+", step=-1)
    exact = solve(mdp)
    assert check_optimality(mdp, exact.policy, exact).average_reward is None
    stuck = check_optimality(mdp, always(mdp, "left"), exact)
    assert (stuck.average_reward, stuck.optimal_average_reward) == (-1, 0)
