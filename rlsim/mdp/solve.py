"""The exact answer: optimal values, every best action, and a policy that earns them."""

import numpy as np

from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.mdp.evaluate import NoTotalError, start_value
from rlsim.mdp.policies import greedy_actions, uniform_policy
from rlsim.mdp.solution import Solution
from rlsim.mdp.solver.lingering import lingers, sharpen
from rlsim.mdp.solver.lookahead import TIE, look_ahead
from rlsim.mdp.solver.system import ROUNDING, STOP, System, equations, policy_equations
from rlsim.mdp.solver.totals import totals
from rlsim.mdp.table import MDP
from rlsim.mdp.ties import earning_choice, taking

__all__ = ["NoTotalError", "solve", "solve_soft"]


def solve(mdp: MDP) -> Solution:
    """V*, Q* and an optimal policy, to 1e-6 · max(1, |V|). Raises `NoTotalError` where no total exists."""
    system = equations(mdp)
    values, earning, q, best = _optimal(mdp, system)
    choice = _choose(mdp, system, best, values, earning)
    return Solution(values, q, best, taking(mdp, choice), start_value(mdp, values))


def solve_soft(mdp: MDP, epsilon: float) -> Solution:
    """The best policy that acts at random with chance ε: what on-policy ε-greedy control is heading for."""
    if epsilon == 0:
        return solve(mdp)
    system, uniform = equations(mdp), uniform_policy(mdp)
    exploring = _exploring(system, policy_equations(mdp, uniform), epsilon)
    values, earning, _, soft_best = _optimal(mdp, exploring)
    sharpened = epsilon < 1 and lingers(exploring, values)
    values, earning = values[: mdp.state_count], earning[: mdp.state_count]
    q, best = look_ahead(system, values)
    best = soft_best[: mdp.pair_count] if sharpened else best
    greedy = taking(mdp, _choose(mdp, system, best, values, earning))
    return Solution(values, q, best, epsilon * uniform + (1 - epsilon) * greedy, start_value(mdp, values))


def _optimal(mdp: MDP, system: System) -> tuple[Floats, Ints, Floats, Flags]:
    """The `Totals` of these equations, then their Q and their best pairs."""
    values, earning = totals(mdp, system)
    q, best = look_ahead(system, values)
    if lingers(system, values):
        sharpen(system, values, q, best)
        q, _ = look_ahead(system, values)
    return values, earning, q, best


def _choose(mdp: MDP, system: System, best: Flags, values: Floats, earning: Ints) -> Ints:
    """A best pair for each state. Infinite values tie all too easily, so there it takes more than being best."""
    if np.isfinite(values).all():
        return earning_choice(mdp, best, values, best)
    # Where all is lost, head for an end if there is a chance of one, and otherwise lose least on this step.
    preferred = np.where((values == -np.inf)[mdp.state_of], greedy_actions(mdp, system.reward, TIE), best)
    return np.where(earning != STOP, earning, earning_choice(mdp, best, values, preferred))


def _exploring(system: System, at_random: System, epsilon: float) -> System:
    """Equations in which each pair passes, with chance ε, to a twin of its state that moves at random.

    Mixing the random move into every pair would take the square of the number of actions.
    """
    owner, ends, gamma = system.owners(), system.first_outcome[1:].astype(int), system.gamma
    pairs, outcomes = len(owner), len(system.weight) + len(owner)
    first_outcome = system.first_outcome + np.arange(pairs + 1, dtype=np.uint32)
    reward = (1 - epsilon) * system.reward + epsilon * at_random.reward[owner]
    reward[np.abs(reward) <= ROUNDING * np.abs(system.reward)] = 0
    return System(
        np.append(system.first_pair, pairs + at_random.first_pair[1:]),
        np.append(first_outcome, outcomes + at_random.first_outcome[1:]),
        np.append(np.insert((1 - epsilon) * gamma * system.weight, ends, epsilon), gamma * at_random.weight),
        np.append(np.insert(system.next_state, ends, system.state_count + owner), at_random.next_state),
        np.append(reward, np.zeros(system.state_count)),
        np.append((1 - epsilon) * system.leak, at_random.leak),
    )
