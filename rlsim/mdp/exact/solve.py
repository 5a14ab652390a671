"""The exact answer: optimal values, every best action, and a policy that earns them."""

from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Flags, Floats
from rlsim.mdp.exact.evaluate import NoTotalError, start_value
from rlsim.mdp.exact.tie_breaking import tie_broken_policy
from rlsim.mdp.policies import uniform_policy
from rlsim.mdp.solution import Solution
from rlsim.mdp.solver.action_values import action_values, clear_noise
from rlsim.mdp.solver.equations import ROUNDING, Equations, equations, policy_equations
from rlsim.mdp.solver.precision.distant_rewards import break_distant_ties, step_baseline
from rlsim.mdp.solver.precision.extended_precision import needs_extended_precision, refine_solution
from rlsim.mdp.solver.undiscounted.average_reward import average_rewards
from rlsim.mdp.solver.undiscounted.total_reward import total_rewards
from rlsim.mdp.table import MDP

__all__ = ["NoTotalError", "solve", "solve_epsilon_soft"]


def solve(mdp: MDP) -> Solution:
    """V*, Q* and an optimal policy, to 1e-6 · max(1, |V|). Raises `NoTotalError` where no total exists."""
    found = _optimal(mdp, system := equations(mdp))
    policy = tie_broken_policy(mdp, found.best, found.values)
    clear_noise(system, policy, found.values, found.q)
    start = start_value(mdp, found.values)
    return Solution(found.values, found.q, found.best, policy, start, found.average_rewards, found.tiny_losses)


def solve_epsilon_soft(mdp: MDP, epsilon: float) -> Solution:
    """The best policy that acts at random with probability ε: what on-policy ε-greedy control is heading for."""
    if epsilon == 0:
        return solve(mdp)
    system, uniform = equations(mdp), uniform_policy(mdp)
    found = _optimal(mdp, _exploring(system, policy_equations(mdp, uniform), epsilon))
    values = found.values[: mdp.state_count]
    q, greedy = action_values(system, values)
    best = found.best[: mdp.pair_count] if epsilon < 1 else greedy  # at ε = 1 the choice changes nothing
    policy = epsilon * uniform + (1 - epsilon) * tie_broken_policy(mdp, best, values)
    clear_noise(system, policy, values, q)
    return Solution(values, q, best, policy, start_value(mdp, values))


class _Optimal(NamedTuple):
    values: Floats
    q: Floats
    best: Flags
    average_rewards: Floats | None
    tiny_losses: Floats | None


def _optimal(mdp: MDP, system: Equations) -> _Optimal:
    """Solve the equations and decide which actions are best. Every verdict goes by that decision."""
    values, averages, tiny_losses = total_rewards(mdp, system), None, None
    q, best = action_values(system, values)
    if needs_extended_precision(system, values, best):
        refine_solution(system, values, q, best)
        q, _ = action_values(system, values)
    elif 0 < mdp.gamma < 1:
        baseline = step_baseline(system, best, mdp.gamma)
        if system.state_count > mdp.state_count:  # the twins of `_exploring` come after the reward, and before γ
            baseline[mdp.state_count :] = mdp.gamma * baseline[: mdp.state_count]
        tiny_losses = break_distant_ties(system, values, best, baseline, mdp.gamma)
    if mdp.gamma == 1 and not np.isfinite(values).all():
        averages = average_rewards(system, values, best)
    return _Optimal(values, q, best, averages, tiny_losses)


def _exploring(system: Equations, at_random: Equations, epsilon: float) -> Equations:
    """Equations in which each pair passes, with probability ε, to a twin of its state that moves at random.

    Mixing the random move into every pair would take the square of the number of actions.
    """
    owner, ends, gamma = system.owners(), system.first_outcome[1:].astype(int), system.gamma
    pairs, outcomes = len(owner), len(system.weight) + len(owner)
    first_outcome = system.first_outcome + np.arange(pairs + 1, dtype=np.uint32)
    reward = (1 - epsilon) * system.reward + epsilon * at_random.reward[owner]
    reward[np.abs(reward) <= ROUNDING * np.abs(system.reward)] = 0
    return Equations(
        np.append(system.first_pair, pairs + at_random.first_pair[1:]),
        np.append(first_outcome, outcomes + at_random.first_outcome[1:]),
        np.append(np.insert((1 - epsilon) * gamma * system.weight, ends, epsilon), gamma * at_random.weight),
        np.append(np.insert(system.next_state, ends, system.state_count + owner), at_random.next_state),
        np.append(reward, np.zeros(system.state_count)),
        np.append((1 - epsilon) * system.leak, at_random.leak),
    )
