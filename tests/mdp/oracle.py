"""Values at γ = 1 by trying every deterministic policy, with dense algebra and none of the solver's code.

python -m tests.mdp.oracle 10000
"""

import itertools
import sys
from collections import Counter

import numpy as np
import pytest

from rlsim.mdp.exact.evaluate import NoTotalError, evaluate
from rlsim.mdp.exact.optimality import check_optimality
from rlsim.mdp.exact.solve import solve
from tests.mdp.tables import graph


def random_world(seed):
    """Up to five states with small whole rewards, so that free, losing, paying and cancelling loops are all common."""
    random = np.random.default_rng(seed)
    count = random.integers(1, 6)
    rewards = [[0, 0, 0, -1], [0, 0, -1, -2, 1], [-1, 1], [-3, -2, -1, 0, 2], [0, 0, 0, 0, 1]][seed % 5]

    def outcomes():
        probabilities, reward = [[1], [1], [0.5, 0.5], [0.7, 0.2, 0.1]][random.integers(4)], random.choice(rewards)
        ways = [(p, random.integers(count + 1)) for p in probabilities]
        return [(p, to, reward) if to < count else (p, None, random.integers(-3, 4)) for p, to in ways]

    return graph({state: {str(a): outcomes() for a in range(random.integers(1, 4))} for state in range(count)})


def dense(mdp):
    """Per pair: the chance of going on to each state, and the expected reward."""
    table, moves = mdp.table, np.zeros((mdp.pair_count, mdp.state_count))
    pair = np.repeat(np.arange(mdp.pair_count), np.diff(table.first_outcome))
    np.add.at(moves, (pair, table.next_state), table.probability * ~table.ends)
    return moves, np.bincount(pair, table.probability * table.reward).round(12)


def chain_values(moves, rewards):
    """Per state: its total, or NaN; whether it may both gain and lose for ever; whether it is on a cancelling loop."""
    count = len(rewards)
    reach = np.linalg.matrix_power(moves + np.eye(count), count) > 0
    leaks = moves.sum(1) < 1 - 1e-9
    recurrent = ~(reach & ~reach.T).any(1) & ~(reach & leaks).any(1)
    gain, cancels = np.zeros(count), np.zeros(count, bool)
    for state in np.flatnonzero(recurrent):
        loop = reach[state]
        visits = np.linalg.solve((np.eye(loop.sum()) - moves[loop][:, loop] + 1).T, np.ones(loop.sum()))
        gain[state] = round(visits @ rewards[loop], 9)
        cancels[state] = gain[state] == 0 and rewards[loop].any()
    values = np.linalg.solve(np.eye(count) - moves * ~recurrent[:, None], rewards * ~recurrent)
    gains, loses = (reach & (gain > 0)).any(1), (reach & (gain < 0)).any(1)
    values[(reach & cancels).any(1)] = np.nan
    values[gains], values[loses] = np.inf, -np.inf
    return values, gains & loses, cancels


def average_rewards(moves, rewards):
    """Per state. Pausing half of the time changes no average, and makes the powers of a periodic chain converge."""
    return np.linalg.matrix_power((moves + np.eye(len(rewards))) / 2, 2**18) @ rewards


def check(seed):
    """Hold `solve`, `evaluate` and `check_optimality` against enumeration on one world, and name its kind."""
    mdp = random_world(seed)
    moves, rewards = dense(mdp)
    choices = [list(choice) for choice in itertools.product(*map(mdp.pairs, range(mdp.state_count)))]
    totals, gambles, cancels = map(np.array, zip(*(chain_values(moves[c], rewards[c]) for c in choices), strict=True))
    best = np.where(np.isnan(totals), -np.inf, totals).max(0)
    # Circling a loop that cancels keeps coming back to a total of 0, which beats a negative value and settles nowhere.
    if (cancels.any(0) & (best < -1e-9)).any() or (gambles.any(0) & (best == -np.inf)).any():
        with pytest.raises(NoTotalError):
            solve(mdp)
        return "no total"

    exact = solve(mdp)
    assert exact.values == pytest.approx(best, abs=1e-9)
    assert totals[choices.index(list(np.flatnonzero(exact.policy)))] == pytest.approx(best, abs=1e-9)
    q = np.array(
        [
            r + p[p > 0] @ best[p > 0] if -np.inf not in best[p > 0] else -np.inf
            for p, r in zip(moves, rewards, strict=True)
        ]
    )
    top, finite = q >= best[mdp.state_of] - 1e-9, np.isfinite(best)[mdp.state_of]
    assert list(exact.best[finite]) == list(top[finite])
    assert top[exact.best].all()

    # The best average reward, among the policies that have the best totals.
    averages = np.array([average_rewards(moves[c], rewards[c]) for c in choices])
    best_average = np.where(np.isclose(totals, best, atol=1e-9), averages, -np.inf).max(0)
    assert averages[choices.index(list(np.flatnonzero(exact.policy)))] == pytest.approx(best_average, abs=1e-7)

    index = seed % len(choices)
    policy = np.bincount(choices[index], minlength=mdp.pair_count).astype(float)
    if gambles[index].any() or cancels[index].any():
        with pytest.raises(NoTotalError):
            evaluate(mdp, policy)
    else:
        verdict = check_optimality(mdp, policy, exact)
        assert verdict.solution.values == pytest.approx(totals[index], abs=1e-9)
        right = np.isclose(totals[index], best, atol=1e-9) & np.isclose(averages[index], best_average, atol=1e-7)
        assert (verdict.optimal, verdict.optimal_from_start) == (right.all(), right[0])
    return "+∞" if np.inf in best else "−∞" if -np.inf in best else "finite"


if __name__ == "__main__":
    print(Counter(map(check, range(int(sys.argv[1])))))
