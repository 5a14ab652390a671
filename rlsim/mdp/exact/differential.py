"""Differential values (Sutton and Barto, section 10.3), for a world with no discount and no end."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.mdp.exact.evaluate import start_value
from rlsim.mdp.exact.visitation import policy_chain, state_distribution
from rlsim.mdp.solution import Solution
from rlsim.mdp.solver.action_values import action_values
from rlsim.mdp.solver.equations import equations
from rlsim.mdp.table import MDP

_MAX_STATES = 20_000

_found: WeakKeyDictionary[Solution, Solution | None] = WeakKeyDictionary()


def differential_solution(mdp: MDP, exact: Solution) -> Solution | None:
    """The optimal policy with its differential values, whose mean under μ is 0, in the place of its infinite totals.

    None unless the policy leads from every state to the same recurrent states.
    """
    if exact.average_rewards is None or mdp.can_end or mdp.state_count > _MAX_STATES:
        return None
    if exact not in _found:
        _found[exact] = _solved(mdp, exact)
    return _found[exact]


def average_reward(mdp: MDP, policy: Floats) -> float:
    """r(π), the reward that a policy earns each step in the long run, from the start."""
    return float(state_distribution(mdp, policy) @ policy_chain(mdp, policy)[1])


def _solved(mdp: MDP, exact: Solution) -> Solution | None:
    from scipy.sparse import eye_array
    from scipy.sparse.csgraph import breadth_first_order
    from scipy.sparse.linalg import splu

    assert exact.average_rewards is not None
    (moves, rewards), mu = policy_chain(mdp, exact.policy), state_distribution(mdp, exact.policy)
    hub = int(mu.argmax())
    if len(breadth_first_order(moves.T, hub, return_predecessors=False)) < mdp.live.sum():
        return None
    # Each value is the sum of R − r(π) on the way to the hub, less a constant.
    average, elsewhere = exact.average_rewards[hub], np.arange(mdp.state_count) != hub
    values = splu((eye_array(mdp.state_count) - moves * elsewhere).tocsc()).solve((rewards - average) * mdp.live)
    values = (values - mu @ values) * mdp.live
    q = action_values(equations(mdp), values)[0] - average
    return replace(exact, values=values, q=q, start_value=start_value(mdp, values))
