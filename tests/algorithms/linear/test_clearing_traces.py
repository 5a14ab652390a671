import numpy as np
import pytest

from tests.running import ran


def test_clearing_traces_forget_the_other_actions_of_a_state():
    run = ran("four-by-three", "semi-gradient-sarsa:alpha=0.3,lambda=0.8,traces=clearing,epsilon=0.5", episodes=2)
    mdp = run.setup.problem.mdp
    assert len(run.moves) == run.counts.steps
    q, z = np.zeros((2, mdp.pair_count))
    for move, following in zip(run.moves, [*run.moves[1:], None], strict=True):
        z *= mdp.gamma * 0.8
        z[mdp.pairs(move.state)], z[move.pair] = 0, 1
        q += 0.3 * (move.reward + (0 if move.terminated else mdp.gamma * q[following.pair]) - q[move.pair]) * z
        z *= not move.terminated
    assert run.tables.q == pytest.approx(q)
    assert len({move.pair for move in run.moves}) > len({move.state for move in run.moves})
