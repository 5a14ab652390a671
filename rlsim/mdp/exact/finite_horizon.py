"""Exact values when only so many steps are left, by backward induction (Puterman, section 4.5)."""

from collections.abc import Callable
from numbers import Integral

import numpy as np

from rlsim.core.arrays import Flags, Floats
from rlsim.core.errors import InputError
from rlsim.mdp.exact.evaluate import start_value
from rlsim.mdp.exact.optimality import OptimalityVerdict, list_mistakes
from rlsim.mdp.policies import first_action_policy
from rlsim.mdp.solution import Solution
from rlsim.mdp.solver.action_values import action_values
from rlsim.mdp.solver.equations import equations
from rlsim.mdp.table import MDP

MAX_HORIZON = 100_000
MAX_BACKUPS = 20_000_000_000  # of outcomes, which take about a minute

_VALUES_KEPT = 4_000_000  # past this many, the values of only some horizons are kept, and the rest are found again
_SHORTFALL = 1e-9  # a policy is optimal if its values fall short by no more than this share

PolicyByStepsLeft = Callable[[int], Floats]


def checked_horizon(mdp: MDP, horizon: object) -> int:
    longest = min(MAX_HORIZON, MAX_BACKUPS // len(mdp.table.ends))
    if isinstance(horizon, bool) or not isinstance(horizon, Integral) or not 0 <= int(horizon) <= longest:
        raise InputError(f"horizon: should be a whole number of steps from 0 to {longest:,}, not {horizon!r:.60}.")
    return int(horizon)


class FiniteHorizon:
    """The optimal values, or a policy's, with up to `horizon` steps left. They are worked out when first asked for."""

    def __init__(self, mdp: MDP, horizon: int, policy: PolicyByStepsLeft | None = None) -> None:
        self.mdp, self.horizon, self._policy = mdp, checked_horizon(mdp, horizon), policy
        self._system = equations(mdp)
        self._stride = 1 + self.horizon * mdp.state_count // _VALUES_KEPT
        self._kept = [np.zeros(mdp.state_count)]  # the values with 0, 1, 2, … strides left
        self._latest = 0, self._kept[0]

    def solution(self, steps: int) -> Solution:
        """The values with this many steps left, and what to do now. Q counts the step that it takes as one of them."""
        after = self._values(max(steps - 1, 0))
        values, q, best = self._back_up(after, steps)
        if steps == 0:
            values, q, best = after, np.zeros_like(q), np.ones_like(best)
        policy = self._policy(steps) if self._policy else first_action_policy(self.mdp, best)
        return Solution(values, q, best, policy, start_value(self.mdp, values), steps_left=steps, next_values=after)

    def policy(self, steps: int) -> Floats:
        return self.solution(steps).policy

    def _values(self, steps: int) -> Floats:
        nearest = min(steps // self._stride, len(self._kept) - 1)
        done, values = nearest * self._stride, self._kept[nearest]
        if done < self._latest[0] <= steps:
            done, values = self._latest
        for left in range(done + 1, steps + 1):
            values = self._back_up(values, left)[0]
            if left == len(self._kept) * self._stride:
                self._kept.append(values)
        self._latest = steps, values
        return values

    def _back_up(self, after: Floats, steps: int) -> tuple[Floats, Floats, Flags]:
        """V_k(s) = max over a of Q_k(s, a), where Q_k(s, a) = r + γ Σ p V_{k−1}(s′). A policy takes the mean."""
        q, best = action_values(self._system, after)
        if self._policy:
            return self.mdp.per_state(np.add, self._policy(steps) * q), q, best
        return self.mdp.per_state(np.maximum, q), q, best


def check_within_horizon(mdp: MDP, policy: PolicyByStepsLeft, horizon: int) -> OptimalityVerdict:
    """Compare a policy with the best that can be done in so many steps, which may depend on how many are left.

    A state's mistake is the action that costs most there, at any number of steps left that the policy can come to.
    """
    optimum, own = FiniteHorizon(mdp, horizon), FiniteHorizon(mdp, horizon, policy).solution(horizon)
    exact = optimum.solution(horizon)
    short = own.values < exact.values - _SHORTFALL * np.maximum(np.abs(exact.values), equations(mdp).noise_floor())
    costs, losses, best = np.zeros(mdp.pair_count), np.zeros(mdp.state_count), exact.best
    reached, table = short, mdp.table
    for steps in range(horizon, 0, -1):
        if not reached.any():
            break
        now, taken = optimum.solution(steps), policy(steps) * reached[mdp.state_of]
        cost = taken * now.losses(mdp)
        loss = mdp.per_state(np.add, cost)
        worse = (loss > losses)[mdp.state_of]
        costs, best, losses = np.where(worse, cost, costs), np.where(worse, now.best, best), np.maximum(loss, losses)
        onward = np.repeat(taken > 0, mdp.outcome_counts) & ~table.ends
        reached = np.bincount(table.next_state[onward], minlength=mdp.state_count) > 0
    mistakes = tuple(list_mistakes(mdp, costs > 0, costs, best, losses))
    verdicts = not short.any(), not short[mdp.start > 0].any()
    return OptimalityVerdict(*verdicts, own.start_value, exact.start_value, None, None, own, mistakes)
