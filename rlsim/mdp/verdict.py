"""Is a policy optimal? Its values decide, so any tied action is right and a loop that never collects is wrong."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Flags, Floats
from rlsim.mdp.evaluate import evaluate
from rlsim.mdp.solution import Solution
from rlsim.mdp.solver.graph import approach, choosing, end_components, reverse
from rlsim.mdp.solver.optimum import SMALL
from rlsim.mdp.solver.system import STOP, equations, policy_equations
from rlsim.mdp.table import MDP

# The share of a value that a policy may fall short by. Small worlds are solved to rounding, large ones to 5e-7.
_SMALL_MARGIN, _LARGE_MARGIN = 1e-9, 1e-6


class Mistake(NamedTuple):
    state: int
    pair: int  # what the policy does there; of several wrong actions, the costliest
    best: tuple[int, ...]  # what it should do
    loss: float  # V* − Q*, the cost of doing it once; for a tied action that never collects, all that is lost


@dataclass(frozen=True, eq=False)
class Verdict:
    optimal: bool  # in every state
    optimal_from_start: bool
    start_value: float
    optimal_start_value: float
    solution: Solution  # the policy's own values
    mistakes: tuple[Mistake, ...]  # the states at fault, not those that merely lead to them


def judge(mdp: MDP, policy: Floats, exact: Solution) -> Verdict:
    """Hold a policy against `exact`, which is `solve(mdp)`."""
    own = evaluate(mdp, policy)
    share = _SMALL_MARGIN if mdp.state_count <= SMALL else _LARGE_MARGIN
    margin = share * np.maximum(np.abs(exact.values), equations(mdp).noise_floor())
    short = own.values < exact.values - np.where(np.isfinite(margin), margin, 0)
    from_start = not short[mdp.start > 0].any()
    mistakes = _mistakes(mdp, own, exact, short) if short.any() else ()
    return Verdict(not short.any(), from_start, own.start_value, exact.start_value, own, mistakes)


def _mistakes(mdp: MDP, own: Solution, exact: Solution, short: Flags) -> tuple[Mistake, ...]:
    wrong = (own.policy > 0) & ~exact.best & short[mdp.state_of]
    cost = np.zeros(mdp.pair_count)
    cost[wrong] = own.policy[wrong] * (exact.values[mdp.state_of[wrong]] - exact.q[wrong])
    loss = mdp.per_state(np.add, cost)
    erring = mdp.per_state(np.add, wrong) > 0
    found = [_mistake(mdp, state, cost, exact.best, loss[state]) for state in erring.nonzero()[0].tolist()]

    unearned = np.where(exact.policy > 0, 0, own.policy)
    for state in _stalling(mdp, own.policy, short, erring, mdp.per_state(np.add, unearned) > 0).nonzero()[0].tolist():
        found.append(_mistake(mdp, state, unearned, exact.policy, exact.values[state] - own.values[state]))
    return tuple(sorted(found))


def _mistake(mdp: MDP, state: int, blame: Floats, right: Flags | Floats, loss: float) -> Mistake:
    pairs = mdp.pairs(state)
    return Mistake(state, max(pairs, key=blame.item), tuple(pair for pair in pairs if right[pair]), float(loss))


def _stalling(mdp: MDP, policy: Floats, short: Flags, erring: Flags, differs: Flags) -> Flags:
    """The states whose actions all tie and are at fault all the same, because they are not the ones that earn."""
    system = policy_equations(mdp, policy)  # one pair per state, so flags of the one are flags of the other
    graph = reverse(system)
    looping = end_components(system, graph, short & ~erring)[0] & differs
    # What no fault explains yet is a +∞ forgone by ending, or a loop at a γ too near 1 to break its ties.
    explained = choosing(graph, erring | looping)
    approach(graph, short, explained)
    return np.asarray(looping | (short & differs & (explained == STOP)))
