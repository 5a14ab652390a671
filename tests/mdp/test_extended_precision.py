"""Episodes so long that floats cannot tell one step's reward: being paid to dodge an exit that slips will reach."""

from decimal import Decimal, localcontext

import numpy as np
import pytest

from benchmarks import worlds as large
from rlsim.core.errors import InputError
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.exact.solve import solve, solve_epsilon_soft
from tests.mdp import oracle
from tests.mdp.tables import graph


def dodging(side, step=0.04, tiles=()):
    return large.grid(large.field(side, "+", tiles), 1, step).changed(slip_to="others").compile()


def in_a_hundred_digits(mdp):
    """The optimal values of a world where every policy ends, by policy iteration with none of the solver's code."""
    table, count = mdp.table, mdp.state_count
    rows = np.full((mdp.pair_count, count + 1), Decimal(0))  # the chance of each state, then the reward
    with localcontext(prec=100):
        for pair, row in enumerate(rows):
            total = sum(map(Decimal, table.probability[mdp.outcomes(pair)]))
            for outcome in mdp.outcomes(pair):
                chance = Decimal(table.probability[outcome]) / total
                row[table.next_state[outcome]] += chance
                row[-1] += chance * Decimal(table.reward[outcome])
        live = np.flatnonzero(mdp.live)
        choice, values = table.first_pair[live], np.array([Decimal(0)] * count + [Decimal(1)])
        while True:
            chain, before = rows[choice], values.sum()
            for place, state in enumerate(live):
                chain[place] /= 1 - chain[place, state]
                chain[place, state] = 0
                for later in place + 1 + chain[place + 1 :, state].nonzero()[0]:
                    chain[later] += chain[later, state] * chain[place]
                    chain[later, state] = 0
            for place, state in reversed(list(enumerate(live))):
                values[state] = chain[place] @ values
            if abs(values.sum() / before - 1) < 1e-20:
                return values[:-1].astype(float)
            choice = [max(mdp.pairs(state), key=(lambda pair: rows[pair] @ values)) for state in live]


@pytest.mark.parametrize(
    ("side", "step", "tiles"), [(10, 0.04, {}), (12, 1e-9, {"-": 0.01, "#": 0.1}), (14, 0.04, {"#": 0.25}), (17, 1, {})]
)
def test_values_and_policy_are_right_however_long_episodes_last(side, step, tiles):
    mdp = dodging(side, step, tiles)
    exact, right = solve(mdp), in_a_hundred_digits(mdp)
    assert right.max() > 1e14 * step
    assert exact.values == pytest.approx(right, rel=1e-9)
    assert evaluate(mdp, exact.policy).values == pytest.approx(right, rel=1e-9)


def test_the_best_soft_policy_earns_its_values():
    mdp = dodging(12)
    soft = solve_epsilon_soft(mdp, 0.1)
    assert soft.values.max() > 1e14
    assert evaluate(mdp, soft.policy).values == pytest.approx(soft.values, rel=1e-9)


def test_an_optimum_past_the_largest_number_is_refused():
    def drift(state, back):
        return [(back, max(state - 1, 0), 1), (1 - back, state + 1 if state < 199 else None, 1)]

    with pytest.raises(InputError, match="past what a number can hold"):
        solve(graph({state: {"on": drift(state, 0.1), "back": drift(state, 0.99)} for state in range(200)}))


def test_extended_precision_agrees_with_trying_every_policy(monkeypatch):
    monkeypatch.setattr(
        "rlsim.mdp.exact.solve.needs_extended_precision", lambda system, values, best: np.isfinite(values).any()
    )
    assert set(map(oracle.check, range(300))) >= {"finite", "+∞", "−∞"}
