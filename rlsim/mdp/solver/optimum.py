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
from rlsim.mdp.solver.system import ROUNDING, STOP, System, select

SMALL = 250  # states

# Very long episodes blur the digits that tell ties apart, so those too are left to elimination.
_FIRST_TRY = Effort(rounds=100, patience=100, setbacks=2, error=2e-9)
_MOST_ELIMINATION = 3e10  # multiplications as `dissect` counts them, which take some minutes


def optimum(system: System, graph: Graph | None = None) -> Floats:
    """The optimal values, where every state that has pairs can end for certain, and no loop pays."""
    if system.state_count > SMALL and _is_aimless(system) and (swept := sweep_mixed(system)) is not None:
        return swept
    order, choice = _first_policy(system, graph or reverse(system))
    ordered, choice = _reordered(system, order, choice)
    values = np.zeros(system.state_count)
    values[order] = optimum_from(ordered, choice)
    if not np.isfinite(values).all() and (np.isnan(values).any() or ordered.has_choices):
        raise InputError(
            "the values of this world are past what a number can hold (1e308), or its episodes are that long. "
            "Lower γ, or scale the rewards down."
        )
    return values


def optimum_from(system: System, first_choice: Ints) -> Floats:
    """The optimal values, given a choice that ends. If a loop pays, that choice is left on it, with values of +∞."""
    if len(first_choice) <= SMALL:
        return _iterate_policies(system, first_choice)
    choice = first_choice.copy()
    if (values := sweep_ordered(system, choice, _FIRST_TRY)) is not None:
        return values
    order, cost = dissect(system)
    # Where states are too well mixed to eliminate cheaply, sweep for about as long as that would take.
    effort = Effort(rounds=1000, patience=int(min(cost, _MOST_ELIMINATION) / len(system.weight)), setbacks=2)
    if effort.patience > 1000 and (values := sweep_ordered(system, first_choice.copy(), effort)) is not None:
        return values
    if cost > _MOST_ELIMINATION:
        raise InputError("this world is too large, and its episodes too long, to solve exactly. Lower γ.")
    values = _iterate_policies(system, choice, order)
    # Rough values may have led the sweeps to a choice that never ends.
    return values if np.isfinite(values).all() else _iterate_policies(system, first_choice, order)


def _iterate_policies(system: System, choice: Ints, order: Ints | None = None) -> Floats:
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


def _first_policy(system: System, graph: Graph) -> tuple[Ints, Ints]:
    """The states in order of distance from the most promising pairs, and a choice that heads for those, and ends."""
    leaks, every = system.leak > 0, np.ones(len(system.leak), bool)
    with np.errstate(over="ignore"):
        promise = np.divide(system.reward, system.leak, out=np.full(len(leaks), -np.inf), where=leaks)
    top = float(promise.max(initial=-np.inf))
    choice = choosing(graph, leaks & (promise >= top - 1e-9 * abs(top)))
    order = approach(graph, every, choice)
    apart = (choice == STOP)[graph.owner]
    if apart.any():
        others = choosing(graph, leaks & apart)
        order = np.append(order, approach(graph, apart, others))
        choice = np.maximum(choice, others)
    return order, choice


def _reordered(system: System, order: Ints, choice: Ints) -> tuple[System, Ints]:
    """The equations of just these states, in this order, and the same choice in their terms."""
    renamed, first_pair = np.full(system.state_count, -1), np.zeros(len(order) + 1, np.uint32)
    renamed[order] = np.arange(len(order))
    counts = (system.first_pair[1:] - system.first_pair[:-1])[order]
    counts.cumsum(out=first_pair[1:])
    shift = system.first_pair[order].astype(np.int64) - first_pair[:-1]
    return select(system, first_pair, np.arange(first_pair[-1]) + shift.repeat(counts), renamed), choice[order] - shift
