"""The best values among the policies that end, by policy iteration.

Eliminating states is sure and quick in a small world. Sweeping is far quicker in most large ones, and says when it is
not, so it is tried first.
"""

import numpy as np

from rlsim.core.arrays import Floats, Ints
from rlsim.core.errors import InputError
from rlsim.mdp.solver.dissection import dissect
from rlsim.mdp.solver.elimination import eliminate
from rlsim.mdp.solver.graph import Graph, approach, choosing, reverse
from rlsim.mdp.solver.improvement import Estimate, improve
from rlsim.mdp.solver.lookahead import TIE
from rlsim.mdp.solver.sweeping import Effort, sweep_mixed, sweep_ordered
from rlsim.mdp.solver.system import ROUNDING, STOP, System, select, span
from rlsim.numerics.compiling import kernel

SMALL = 250  # states

# Very long episodes blur the digits that tell ties apart, so those too are left to elimination.
_FIRST_TRY = Effort(rounds=100, patience=100, setbacks=2, error=2e-9)
_MOST_ELIMINATION = 3e10  # multiplications as `dissect` counts them, which take some minutes

TOO_LARGE = (
    "the values of this world are past what a number can hold (1e308), or its episodes are that long. "
    "Lower γ, or scale the rewards down."
)
TOO_LONG = "this world is too large, and its episodes too long, to solve exactly. Lower γ."


def optimum(system: System, graph: Graph | None = None) -> Floats:
    """The optimal values, where every state that has pairs can end for certain, and no loop pays."""
    if system.state_count > SMALL and _is_aimless(system) and (swept := sweep_mixed(system)) is not None:
        return swept
    order, choice = first_policy(system, graph or reverse(system))
    ordered, choice = _reordered(system, order, choice)
    values = np.zeros(system.state_count)
    values[order] = optimum_from(ordered, choice)
    if not np.isfinite(values).all() and (np.isnan(values).any() or ordered.has_choices):
        raise InputError(TOO_LARGE)
    return values


def optimum_from(system: System, first_choice: Ints) -> Floats:
    """The optimal values, given a choice that ends. If a loop pays, that choice is left on it, with values of +∞."""
    if len(first_choice) <= SMALL:
        return iterate_policies(system, first_choice)
    choice = first_choice.copy()
    if (values := sweep_ordered(system, choice, _FIRST_TRY)) is not None:
        return values
    order, cost = dissect(system)
    # Where states are too well mixed to eliminate cheaply, sweep for about as long as that would take.
    effort = Effort(rounds=1000, patience=int(min(cost, _MOST_ELIMINATION) / len(system.weight)), setbacks=2)
    if effort.patience > 1000 and (values := sweep_ordered(system, first_choice.copy(), effort)) is not None:
        return values
    _check_cost(cost)
    values = iterate_policies(system, choice, order)
    # Rough values may have led the sweeps to a choice that never ends.
    return values if np.isfinite(values).all() else iterate_policies(system, first_choice, order)


def for_elimination(system: System, choice: Ints) -> tuple[System, Ints, Ints]:
    """The same equations and choice with the states in an order that is cheap to eliminate in, and that order."""
    order, cost = dissect(system) if system.state_count > SMALL else (np.arange(system.state_count), 0)
    _check_cost(cost)
    return *_reordered(system, order, choice, fold=False), order


def _check_cost(multiplications: float) -> None:
    if multiplications > _MOST_ELIMINATION:
        raise InputError(TOO_LONG)


def iterate_policies(system: System, choice: Ints, order: Ints | None = None) -> Floats:
    """Improve a choice that ends, in place, and return its values. Stops early if a loop makes some infinite."""
    floor, margin = system.noise_floor(), ROUNDING
    while True:
        values = eliminate(system, choice, order)
        if not system.has_choices or not np.isfinite(values).all():
            return values
        switches, _, share, _ = improve(system, Estimate(values, choice, floor), margin, False)
        if not switches:
            return values
        if share < TIE:  # rounding must not swap tied actions for ever
            margin *= 2
        for backwards in (True, False) * (1 if order is None else 8):  # far cheaper than another elimination
            improve(system, Estimate(values, choice, floor), margin, backwards)


def _is_aimless(system: System) -> bool:
    """Whether only discounting ends an episode. There is then no goal to order the states by."""
    least = system.leak.min()
    return bool(0 < least >= system.leak.max() * (1 - 1e-9) and (system.first_pair[1:] > system.first_pair[:-1]).all())


def first_policy(system: System, graph: Graph) -> tuple[Ints, Ints]:
    """The states in order of distance from the most promising pairs, and a choice that heads for those, and ends."""
    choice, apart = np.full(system.state_count, STOP), np.ones(len(system.leak), bool)
    _choose_most_promising(system, choice)
    order = approach(graph, apart, choice)
    if len(order) < graph.live_count:
        apart = (choice == STOP)[graph.owner]
        others = choosing(graph, (system.leak > 0) & apart)
        order = np.append(approach(graph, apart, others), order)  # the rest depend on these, and not these on the rest
        choice = np.maximum(choice, others)
    return order, choice


@kernel
def _choose_most_promising(system: System, choice: Ints) -> None:
    """Those that would pay the most if they could be repeated until they ended."""
    top = -np.inf
    for pair in range(len(system.leak)):
        if system.leak[pair] > 0:
            top = max(top, system.reward[pair] / system.leak[pair])
    for state in range(len(choice)):
        for pair in span(system.first_pair, state):
            if system.leak[pair] > 0 and system.reward[pair] / system.leak[pair] >= top - 1e-9 * abs(top):
                choice[state] = pair
                break


def _reordered(system: System, order: Ints, choice: Ints, fold: bool = True) -> tuple[System, Ints]:
    """The equations of just these states, in this order, and the same choice in their terms."""
    renamed, first_pair = np.full(system.state_count, -1, np.int32), np.zeros(len(order) + 1, np.uint32)
    pairs, new_choice = np.empty(len(system.leak), np.int32), np.empty_like(order)
    _renumber(system, order, choice, renamed, first_pair, pairs, new_choice)
    return select(system, first_pair, pairs[: first_pair[-1]], renamed, fold), new_choice


@kernel
def _renumber(
    system: System, order: Ints, choice: Ints, renamed: Ints, first_pair: Ints, pairs: Ints, new_choice: Ints
) -> None:
    count = 0
    for place, state in enumerate(order):
        renamed[state], new_choice[place] = place, count + choice[state] - system.first_pair[state]
        for pair in span(system.first_pair, state):
            pairs[count] = pair
            count += 1
        first_pair[place + 1] = count
