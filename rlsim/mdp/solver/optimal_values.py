"""The optimal values among the policies that end, by the method that suits the world's size."""

import numpy as np

from rlsim.core.arrays import Floats, Ints
from rlsim.core.errors import InputError
from rlsim.mdp.solver.equations import Equations
from rlsim.mdp.solver.large.method_choice import elimination_order, solve_large, solve_without_goal
from rlsim.mdp.solver.policy_iteration import EQUALLY_PROMISING, first_policy, policy_iteration, reordered
from rlsim.mdp.solver.reachability import ReverseGraph, reverse_graph

# Up to this many states, plain policy iteration is the quickest method.
SMALL_WORLD = 250

TOO_LARGE = (
    "the values of this world are past what a number can hold (1e308), or its episodes are that long. "
    "Lower γ, or scale the rewards down."
)


def optimal_values(system: Equations, graph: ReverseGraph | None = None, slack: float = EQUALLY_PROMISING) -> Floats:
    """The optimal values, given that every state can end for certain and no loop has a positive average reward.

    The work spreads out from the best ways to end, and from all that pay within the share `slack` of those.
    """
    if system.state_count > SMALL_WORLD and (swept := solve_without_goal(system)) is not None:
        return swept
    order, choice = first_policy(system, graph or reverse_graph(system), slack)
    ordered, choice = reordered(system, order, choice)
    values = np.zeros(system.state_count)
    values[order] = optimal_values_from(ordered, choice)
    if not np.isfinite(values).all() and (np.isnan(values).any() or ordered.has_choices):
        raise InputError(TOO_LARGE)
    return values


def optimal_values_from(system: Equations, choice: Ints) -> Floats:
    """The optimal values, given a policy that ends. If it finds a positive loop, it is left there, with values +∞."""
    return policy_iteration(system, choice) if len(choice) <= SMALL_WORLD else solve_large(system, choice)


def for_elimination(system: Equations, choice: Ints) -> tuple[Equations, Ints, Ints]:
    """The same equations and policy with the states in an order that is cheap to eliminate in, and that order."""
    order = elimination_order(system) if system.state_count > SMALL_WORLD else np.arange(system.state_count)
    return *reordered(system, order, choice, fold=False), order
