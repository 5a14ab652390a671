from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import eye_array
from scipy.sparse.linalg import spsolve

from benchmarks import worlds as large
from benchmarks.peers.planning import problem
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.exact.solve import solve, solve_epsilon_soft
from rlsim.mdp.exact.tie_breaking import tie_broken_policy
from rlsim.mdp.exact.visitation import policy_chain
from rlsim.mdp.policies import first_action_policy, uniform_policy
from rlsim.mdp.solver.large import method_choice
from rlsim.mdp.solver.large.iterative_evaluation import PolicyEvaluator
from tests.mdp.tables import actions, four_by_three, frozen_lake, gambler, graph, grid


def assert_agrees_with_quantecon(mdp):
    """Its policy iteration may swap tied actions for ever, but by then its values are right."""
    exact, peer = solve(mdp), problem(mdp).solve("pi", max_iter=60).v
    assert exact.values == pytest.approx(peer, rel=1e-6, abs=1e-6)
    assert evaluate(mdp, exact.policy).values == pytest.approx(peer, rel=1e-6, abs=1e-6)


def test_four_by_three():
    book = [0.851558, 0.907808, 0.957808, 0, 0.801558, 0.700274, 0, 0.745308, 0.695308, 0.651416, 0.427925]
    assert solve(four_by_three()).values == pytest.approx(book, abs=1e-6)


@pytest.mark.parametrize("gamma", [0, 0.5, 0.99, 0.999, 0.999999])
@pytest.mark.parametrize(
    ("states", "choices", "ending"), [(1, 3, 0), (40, 3, 0), (40, 200, 0.2), (400, 4, 0), (400, 2, 0.1)]
)
def test_random_mdps_agree_with_quantecon(gamma, states, choices, ending):
    assert_agrees_with_quantecon(large.random_mdp(states, choices, gamma=gamma, ending=ending).compile())


@given(
    st.integers(0, 999),
    st.sampled_from([3, 8, 20]),
    st.sampled_from([0, 0.9, 0.999, 0.999999]),
    st.sampled_from([0, 0.2, 2 / 3]),
    st.sampled_from([-1, -0.04, 0, 0.1]),
)
def test_random_grids_agree_with_quantecon(seed, size, gamma, slip, step):
    cells = np.random.default_rng(seed).choice(list(".#+-oC"), (size, size), p=[0.8, 0.12, 0.01, 0.03, 0.02, 0.02])
    cells[0, 0] = "."
    assert_agrees_with_quantecon(large.grid(cells, gamma, step, slip).compile())


def test_both_moves_from_the_far_corner_tie():
    mdp = grid("... ... ..T", 0.9, -1, terminals={"T": -1})
    exact = solve(mdp)
    assert exact.values[0] == pytest.approx(-3.439)
    assert actions(mdp, exact.best, "0,0") == ["right", "down"]
    assert actions(mdp, exact.policy, "0,0") == ["right"]


@pytest.mark.parametrize("gamma", [0.99, 1])
def test_ties_in_a_large_grid_mirror_each_other(gamma):
    best = solve(large.grid(large.field(40), gamma).compile()).best
    up, right, down, left = np.append(best, [False] * 4).reshape(40, 40, 4).transpose(2, 0, 1)
    assert (right == down.T).all()
    assert right.diagonal()[:-1].all()
    assert not (up | left).any()


def test_a_faint_goal_invents_no_ties():
    mdp = grid("." * 400 + "+", 0.5)
    exact = solve(mdp)
    assert exact.values[0] == pytest.approx(0.5**399, rel=1e-9, abs=0)
    assert set(mdp.action[exact.best]) == {mdp.action_names.index("right")}


def test_rounding_hides_no_tie():
    mdp = graph(
        {
            "A": {"now": [(1, None, 0)], "later": [(1, "B", 0)]},
            "B": {"go": [(1, "C", -0.3)]},
            "C": {"go": [(1, "D", 0.1)]},
            "D": {"go": [(1, None, 0.2)]},
        }
    )
    assert actions(mdp, solve(mdp).best, "A") == ["now", "later"]


def test_the_gamblers_ties():
    mdp = gambler()
    exact = solve(mdp)
    assert exact.values[[1, 25, 50, 75]] == pytest.approx([0.00206562, 0.16, 0.4, 0.64], abs=1e-8)
    assert (mdp.per_state(np.add, exact.best) > 1).sum() == 72
    assert actions(mdp, exact.best, "64") == ["11", "14", "36"]
    assert (exact.policy == first_action_policy(mdp, exact.best)).all()


def test_blackjack_has_no_ties():
    mdp = builtin("blackjack").compile()
    exact = solve(mdp)
    assert exact.best.sum() == mdp.live.sum()
    assert (exact.values[mdp.state_of] - exact.q)[~exact.best].min() == pytest.approx(0.002473, abs=1e-6)


@pytest.mark.parametrize("gamma", [1, 1 - 1e-14])
def test_the_lakes_policy_earns_its_value(gamma):
    mdp = frozen_lake(gamma)
    exact = solve(mdp)
    assert exact.start_value == pytest.approx(14 / 17)
    assert evaluate(mdp, exact.policy).start_value == pytest.approx(14 / 17)
    assert evaluate(mdp, tie_broken_policy(mdp, exact.best, exact.values)).start_value == pytest.approx(14 / 17)
    assert evaluate(mdp, first_action_policy(mdp, exact.best)).start_value == 0


@pytest.mark.parametrize(("holes", "slip"), [(0.02, 2 / 3), (0.1, 2 / 3), (0.2, 0.2), (0.3, 0.2)])
def test_a_large_lakes_policy_earns_its_value(holes, slip):
    mdp = large.grid(large.field(40, "+", {"-": holes}), 1, 0, slip).compile()
    exact = solve(mdp)
    assert evaluate(mdp, exact.policy).values == pytest.approx(exact.values, abs=1e-6)
    assert mdp.per_state(np.maximum, exact.q) == pytest.approx(exact.values, abs=1e-10)


@pytest.mark.parametrize("slip", [0.45, 0.6, 2 / 3])
def test_wide_ice_is_solved_by_sweeps_alone_and_agrees_with_a_linear_solver(slip, monkeypatch):
    monkeypatch.delattr(method_choice, "nested_dissection")
    mdp = large.grid(large.field(160), 1, -1, slip).compile()
    exact = solve(mdp)
    moves, rewards = policy_chain(mdp, exact.policy)
    assert exact.values == pytest.approx(spsolve(eye_array(mdp.state_count) - moves, rewards), rel=2e-9)
    assert mdp.per_state(np.maximum, exact.q) == pytest.approx(exact.values, rel=1e-12)


def test_distant_states_are_solved_by_waves_from_their_whole_border(monkeypatch):
    monkeypatch.setattr(PolicyEvaluator, "refine", lambda *_, **__: pytest.fail("the waves did not settle"))
    best = solve(large.grid(large.field(120), 0.8).compile()).best
    up, right, down, left = np.append(best, [False] * 4).reshape(120, 120, 4).transpose(2, 0, 1)
    assert (right == down.T).all()
    assert not (up | left).any()


def test_the_best_soft_policy_matches_value_iteration():
    mdp, epsilon = four_by_three(), 0.3
    table, values = mdp.table, np.zeros(mdp.state_count)
    for _ in range(500):
        q = np.add.reduceat(table.probability * (table.reward + values[table.next_state]), table.first_outcome[:-1])
        values = (1 - epsilon) * mdp.per_state(np.maximum, q) + epsilon * mdp.per_state(np.add, q) / 4
    soft = solve_epsilon_soft(mdp, epsilon)
    assert soft.values == pytest.approx(values)
    assert soft.q == pytest.approx(q)
    assert evaluate(mdp, soft.policy).values == pytest.approx(values)


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_softness_runs_from_optimal_to_uniform(gamma):
    mdp = replace(large.grid(large.field(15)).compile(), gamma=gamma)
    assert solve_epsilon_soft(mdp, 0).values == pytest.approx(solve(mdp).values)
    assert solve_epsilon_soft(mdp, 1).values == pytest.approx(evaluate(mdp, uniform_policy(mdp)).values)
