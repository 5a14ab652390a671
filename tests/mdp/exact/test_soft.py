import numpy as np
import pytest
from scipy.special import logsumexp

import rlsim
from rlsim.core.errors import InputError
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.mdp.exact.frontier import frontier, kl_and_reward, response_shares, true_rewards
from rlsim.mdp.exact.soft import kl_divergence, penalized, soft_optimum
from rlsim.mdp.policies import uniform_policy


def plain_soft_values(mdp, reference, kl):
    table, values = mdp.table, np.zeros(mdp.state_count)
    for _ in range(500):
        targets = table.probability * (table.reward + mdp.gamma * values[table.next_state] * ~table.ends)
        q = np.add.reduceat(targets, table.first_outcome[:-1])
        for state in np.flatnonzero(mdp.live):
            values[state] = kl * logsumexp(q[mdp.pairs(state)] / kl, b=reference[mdp.pairs(state)])
    return values


@pytest.mark.parametrize(("name", "kl"), [("four-by-three", 0.05), ("football", 1), ("three-armed-bandit", 0.3)])
def test_the_planner_and_the_solver_agree_with_a_plain_version(name, kl):
    result = rlsim.run(name, "soft-value-iteration", kl=kl)
    mdp = result.problem.mdp
    expected, solved = plain_soft_values(mdp, uniform_policy(mdp), kl), soft_optimum(mdp, uniform_policy(mdp), kl)
    assert result.snapshot.tables.values == pytest.approx(expected, abs=1e-7)
    assert solved.values == pytest.approx(expected, abs=1e-7)
    assert result.snapshot.tables.policy == pytest.approx(solved.policy, abs=1e-6)
    assert "differs" not in result.snapshot.message


@pytest.mark.parametrize("kl", [1e-4, 0.5, 100])
def test_on_text_the_optimum_is_the_reference_tilted_by_the_reward(kl):
    result = rlsim.run("film-reviews", "soft-value-iteration", kl=kl)
    mdp, policy = result.problem.mdp, result.snapshot.tables.policy
    logits, prompts = np.log(response_shares(mdp)) + true_rewards(mdp) / kl, mdp.responses.prompt
    normalizers = np.array([logsumexp(logits[prompts == each]) for each in range(2)])
    assert response_shares(mdp, policy) == pytest.approx(np.exp(logits - normalizers[prompts]) / 2, abs=1e-9)
    point = frontier(mdp, true_rewards(mdp), np.array([kl]))
    assert kl_and_reward(mdp, policy) == pytest.approx((point.kl[0], point.reward[0]))
    assert (result.kl, result.policy_value) == pytest.approx(
        (kl_divergence(mdp, policy, mdp.reference), point.reward[0])
    )
    assert result.start_value == pytest.approx(result.policy_value - kl * result.kl)


@pytest.mark.parametrize("name", ["cliff-walking", "four-by-three", "gambler"])
def test_the_limits_of_beta_are_the_optimum_and_the_reference(name):
    mdp = builtin(name).compile()
    reference = uniform_policy(mdp)
    assert soft_optimum(mdp, reference, 1e-8).start_value == pytest.approx(rlsim.solve(name).start_value, abs=1e-3)
    assert rlsim.run(name, "soft-value-iteration:kl=0").policy_value == pytest.approx(rlsim.solve(name).start_value)
    firm = soft_optimum(mdp, reference, 1e6)
    assert firm.policy == pytest.approx(reference, abs=0.01)
    assert penalized(mdp, firm.policy, reference, 1e6).start_value == pytest.approx(firm.start_value, abs=1e-6)


def test_an_action_that_the_reference_never_takes_is_never_taken():
    result = rlsim.run("three-armed-bandit", "soft-value-iteration", policy=np.array([[0.5, 0, 0.5]]), kl=0.01)
    assert result.snapshot.tables.policy[1] == 0


def test_a_loop_that_pays_more_than_its_penalty_has_no_optimum():
    mdp = builtin("four-by-three").changed(gamma=1, step_reward=1).compile()
    with pytest.raises(InputError, match="no finite optimum"):
        soft_optimum(mdp, uniform_policy(mdp), 0.1)
