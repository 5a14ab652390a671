import numpy as np
import pytest

import rlsim
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.mdp.exact.evaluate import evaluate, evaluate_batch
from tests.running import graph


@pytest.mark.parametrize("name", ["cliff-walking", "four-by-three", "frozen-lake-8x8", "blackjack", "jump-grid"])
def test_each_policy_gets_the_values_that_it_has_alone(name):
    mdp, random = builtin(name).compile(), np.random.default_rng(0)
    weights = random.random((30, mdp.pair_count))
    certain = weights == mdp.per_state(np.maximum, weights)[:, mdp.state_of]  # many of these loop
    policies = np.concatenate([certain, weights / mdp.per_state(np.add, weights)[:, mdp.state_of]])
    alone = np.array([evaluate(mdp, policy).values for policy in policies])
    assert evaluate_batch(mdp, policies) == pytest.approx(alone, rel=1e-6, abs=1e-6)


def test_a_policy_with_no_total_spoils_no_other():
    rows = ("a", "on", "b", 1), ("b", "back", "a", -1), ("b", "leave", "end", 2)
    mdp = graph(*rows, gamma=1, terminal=["end"]).compile()
    leaving, circling = [1.0, 0, 1], [1.0, 1, 0]
    starts = evaluate_batch(mdp, np.array([leaving, circling, leaving]))[:, mdp.state_named("a")]
    assert starts == pytest.approx([3, np.nan, 3], nan_ok=True)


def test_a_policy_has_its_values_where_the_long_rows_of_its_unused_actions_are_left_out():
    problem = rlsim.load("car-rental").problem()
    assert evaluate(problem.mdp, problem.exact.policy).values == pytest.approx(problem.exact.values, rel=1e-8)
