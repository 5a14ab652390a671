"""QuantEcon's modified policy iteration, which beats its other methods on every large world here."""

from functools import partial

import numpy as np
import scipy.sparse
from quantecon.markov import DiscreteDP


def solvers(mdp, sweeps, starts):
    """A call that solves to 1e-6, for each number of evaluation sweeps and each way to start."""
    # Its own start is the worst reward for ever. Where all actions then tie, a little noise makes it far faster.
    lowest = mdp.table.reward.min() / (1 - mdp.gamma) - 1e-9 * np.random.default_rng(0).random(mdp.state_count)
    values = {"zero": np.zeros(mdp.state_count), "lowest": lowest}
    solve = partial(problem(mdp).solve, "mpi", epsilon=2e-6, max_iter=10**6)
    return [partial(solve, k=k, v_init=values[start]) for k in sweeps for start in starts]


def problem(mdp):
    """The same table in QuantEcon's sparse form, in which a terminal state has one action that stays for nothing."""
    table, terminal = mdp.table, np.flatnonzero(~mdp.live)
    rows = table.probability, table.next_state.astype(np.int32), table.first_outcome.astype(np.int32)
    moves = scipy.sparse.csr_matrix(rows, (mdp.pair_count, mdp.state_count), copy=True)
    moves.sum_duplicates()
    moves = scipy.sparse.vstack([moves, scipy.sparse.identity(mdp.state_count, format="csr")[terminal]], "csr")
    pair = np.arange(mdp.pair_count).repeat(np.diff(rows[2]))
    rewards = np.bincount(pair, table.probability * table.reward, moves.shape[0])
    states, actions = np.append(mdp.state_of, terminal), np.append(mdp.action, np.zeros_like(terminal))
    order = np.lexsort((actions, states))
    return DiscreteDP(rewards[order], moves[order], mdp.gamma, states[order], actions[order])
