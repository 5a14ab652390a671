import numpy as np
import pytest

from rlsim.core.errors import InputError
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.policies import uniform_policy
from rlsim.mdp.rollout import rollout_returns
from tests.mdp.tables import always, four_by_three, grid


@pytest.mark.parametrize("state", [None, 3, 9])
def test_returns_scatter_around_the_value(state):
    mdp, count = four_by_three(gamma=0.9), 20_000
    policy = uniform_policy(mdp)
    returns, cut = rollout_returns(mdp, policy, state, count, 0, 10_000)
    assert abs(returns.mean() - evaluate(mdp, policy).values[state or 0]) <= 4 * returns.std() / np.sqrt(count)
    assert cut == 0


def test_the_seed_fixes_the_returns():
    mdp = four_by_three()
    first, again, other = (list(rollout_returns(mdp, uniform_policy(mdp), None, 20, seed, 99)[0]) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(("limit", "total", "cuts"), [(2, -1.5, 5), (3, -1.25, 0)])
def test_only_unfinished_episodes_count_as_cut(limit, total, cuts):
    mdp = grid("...+", 0.5, -1)
    returns, cut = rollout_returns(mdp, always(mdp, "right"), None, 5, 0, limit)
    assert (list(returns), cut) == ([total] * 5, cuts)


def test_too_many_episodes_are_refused():
    with pytest.raises(InputError, match="from 1 to 10,000,000"):
        rollout_returns(four_by_three(), uniform_policy(four_by_three()), None, 10**12, 0, 10)
