"""The Markov chain that a policy makes of a world, and how its time is shared among the states."""

from typing import TYPE_CHECKING

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.mdp.table import MDP

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_LEAK = 1e-9  # makes the equations solvable where episodes never end


def policy_chain(mdp: MDP, policy: Floats) -> tuple["csr_array", Floats]:
    """P[state, next state], without the outcomes that end an episode, and each state's mean reward."""
    from scipy.sparse import csr_array

    table, count = mdp.table, mdp.state_count
    pairs = mdp.pair_of
    states, probabilities = mdp.state_of[pairs], policy[pairs] * table.probability
    goes_on = ~table.ends & (probabilities > 0)
    moves = probabilities[goes_on], (states[goes_on], table.next_state[goes_on])
    return csr_array(moves, (count, count)), np.bincount(states, probabilities * table.reward, count).astype(float)


def state_distribution(mdp: MDP, policy: Floats) -> Floats:
    """μ: the long-run share of steps that are taken from each state, when a new episode follows each that ends."""
    from scipy.sparse import eye_array
    from scipy.sparse.linalg import splu

    moves, start = policy_chain(mdp, policy)[0], mdp.start / mdp.start.sum()
    ending = np.where(mdp.live, 1 - moves.sum(axis=1), 0).clip(0)
    solve = splu((eye_array(mdp.state_count) - (1 - _LEAK) * moves.T).tocsc()).solve
    visits = solve(start)  # in one episode
    # Starting again from these visits cancels the leak's error. Restarts are added by the Sherman–Morrison formula.
    again = solve(visits * _LEAK)
    again += visits * (1 - _LEAK) * (ending @ again) / (_LEAK * visits.sum())
    shares = again.clip(0) * mdp.live
    return np.asarray(shares / shares.sum())
