"""The exact optimum of reward − β·log(π / reference), and the exact worth and KL divergence of any policy.

The optimum's values satisfy V(s) = β log Σ reference(a | s) exp(Q(s, a) / β), and its policy is proportional to the
terms of that sum (Todorov, 2006; Ziebart, 2010).
"""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from rlsim.core.arrays import Floats, Index
from rlsim.core.errors import InputError
from rlsim.mdp.exact.evaluate import NoTotalError, evaluate, start_value
from rlsim.mdp.exact.solve import solve
from rlsim.mdp.exact.tie_breaking import tie_broken_policy
from rlsim.mdp.policies import greedy_actions
from rlsim.mdp.solution import Solution
from rlsim.mdp.table import MDP, Table
from rlsim.numerics.jit import kernel, rule

_ROUNDS, _SWEEPS = 100, 3
_SETTLED, _TIE = 1e-13, 1e-9  # relative to the values
_ROUNDING = 1e-15  # in log(π / reference), which β magnifies
_LARGEST_EPISODE = 1e9  # in steps: values that only so long an episode could earn are on their way to infinity


@rule
def soft_maximum(q: Floats, reference: Floats, first: Index, end: Index, kl: float) -> float:
    """β log Σ reference · exp(Q / β) over one state's pairs. It runs from their maximum at β = 0 to their mean."""
    top = -math.inf
    for pair in range(first, end):
        if reference[pair] > 0:
            top = max(top, q[pair])
    if kl == 0 or math.isinf(top):
        return top
    total, shortfall = 0.0, 0.0  # the sum, and the sum less 1, which keeps its precision when β is large
    for pair in range(first, end):
        if reference[pair] > 0:
            total += reference[pair] * math.exp((q[pair] - top) / kl)
            shortfall += reference[pair] * math.expm1((q[pair] - top) / kl)
    return top + kl * (math.log1p(shortfall) if total > 0.5 else math.log(total))


def soft_policy(mdp: MDP, q: Floats, reference: Floats, kl: float) -> Floats:
    """π ∝ reference · exp(Q / β). At β = 0 it takes a best action among those that the reference may take."""
    allowed = np.where(reference > 0, q, -np.inf)
    top = mdp.per_state(np.maximum, allowed)
    if kl == 0:
        return tie_broken_policy(mdp, greedy_actions(mdp, allowed, _TIE) & (reference > 0), top)
    gaps = np.subtract(allowed, top[mdp.state_of], out=np.zeros(len(q)), where=allowed != top[mdp.state_of])
    with np.errstate(over="ignore"):
        weights = reference * np.exp(gaps / kl)
    return np.asarray(weights / mdp.per_state(np.add, weights)[mdp.state_of])


def soft_optimum(mdp: MDP, reference: Floats, kl: float) -> Solution:
    """Soft value iteration. Its values include the penalty. Raises `InputError` where they grow without limit.

    One sweep solves a tree. Elsewhere, the policy is evaluated exactly between sweeps, which saves thousands of them.
    """
    mdp.require_outcomes()
    if kl == 0 and reference.all():
        return solve(mdp)
    values, q = np.zeros(mdp.state_count), np.zeros(mdp.pair_count)
    largest = _LARGEST_EPISODE * np.abs(mdp.table.reward).max(initial=0) if mdp.gamma == 1 else np.inf
    for round_ in range(_ROUNDS):
        change = _sweep(mdp.table, mdp.gamma, reference, kl, _SWEEPS, values, q)
        size = np.abs(values).max(initial=0, where=values > -np.inf)
        if size > largest:
            break
        policy = soft_policy(mdp, q, reference, kl)
        if change <= _SETTLED * size + _ROUNDING * kl:
            return Solution(values, q, greedy_actions(mdp, policy, _TIE), policy, start_value(mdp, values))
        with suppress(NoTotalError):
            if round_ == 0 and mdp.gamma == 1:
                values[solve(mdp).values == -np.inf] = -np.inf
            evaluated = penalized(mdp, policy, reference, kl).values
            values = np.where(evaluated > -np.inf, evaluated, values)
    raise InputError(f"reward − {kl:g}·KL has no finite optimum here, since episodes need not end. Set γ below 1.")


@kernel
def _sweep(table: Table, gamma: float, reference: Floats, kl: float, sweeps: int, values: Floats, q: Floats) -> float:
    """Back up every state in place, from the last to the first. Returns the last sweep's largest change."""
    change = 0.0
    for _ in range(sweeps):
        change = 0.0
        for state in range(len(values) - 1, -1, -1):
            first, end = np.int64(table.first_pair[state]), np.int64(table.first_pair[state + 1])
            for pair in range(first, end):
                q[pair] = 0.0
                for outcome in range(np.int64(table.first_outcome[pair]), np.int64(table.first_outcome[pair + 1])):
                    next_value = 0.0 if table.ends[outcome] else values[table.next_state[outcome]]
                    q[pair] += table.probability[outcome] * (table.reward[outcome] + gamma * next_value)
            value = soft_maximum(q, reference, first, end, kl) if first < end else 0.0
            if value != values[state]:
                change, values[state] = max(change, abs(value - values[state])), value
    return change


def penalized(mdp: MDP, policy: Floats, reference: Floats, kl: float) -> Solution:
    """The exact values of a policy by reward − β·log(π / reference). An action's Q includes its own penalty."""
    return evaluate(with_rewards(mdp, mdp.table.reward - kl * _log_ratios(mdp, policy, reference)), policy)


def kl_divergence(mdp: MDP, policy: Floats, reference: Floats) -> float:
    """The expected sum of log(π / reference) over an episode from the start, discounted as rewards are."""
    return evaluate(with_rewards(mdp, _log_ratios(mdp, policy, reference)), policy).start_value


def with_rewards(mdp: MDP, rewards: Floats) -> MDP:
    """The same transitions, with these deterministic rewards per outcome."""
    return replace(mdp, table=mdp.table._replace(reward=rewards, spread=np.zeros(len(rewards))), unknown_means=None)


def _log_ratios(mdp: MDP, policy: Floats, reference: Floats) -> Floats:
    """Per outcome. An action that the reference never takes counts as one that it all but never takes."""
    ratios = np.log(policy / np.maximum(reference, 1e-300), where=policy > 0, out=np.zeros(len(policy)))
    return np.repeat(ratios, mdp.outcome_counts)
