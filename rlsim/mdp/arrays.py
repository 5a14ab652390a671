"""Users' arrays, to and from the table's order. Their rows count `world.states`, and their columns `world.actions`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rlsim.core.arrays import Floats, Ints
from rlsim.core.errors import InputError
from rlsim.mdp.policies import SUM_TOLERANCE
from rlsim.mdp.table import MDP


def state_array(mdp: MDP, per_state: Floats) -> Floats:
    """An entry for each numbered state. A cell where no agent can stand has 0, as a terminal state does."""
    array = np.zeros(len(mdp.numbering.states))
    array[mdp.numbering.rows] = per_state
    return array


def action_array(mdp: MDP, per_pair: Floats, absent: float) -> Floats:
    """A row for each numbered state and a column for each action, with `absent` where the state lacks the action."""
    numbering = mdp.numbering
    array = np.full((len(numbering.states), len(numbering.actions)), absent, float)
    array[numbering.rows[mdp.state_of], _columns(mdp)] = per_pair
    return array


def policy_from_array(mdp: MDP, given: ArrayLike) -> Floats:
    """Per pair: its probability under a policy that is an action number for each state, probabilities, or Q.

    An array of (states, actions) holds probabilities if every row with actions is non-negative and sums to 1.
    Otherwise it is Q, whose greedy policy is meant, and ties take the lowest number.
    """
    array = _by_state(mdp, given)
    if array.ndim == 1:
        return _taking(mdp, array)
    entries, rows = _per_pair(mdp, array), np.nan_to_num(array[mdp.live], posinf=2, neginf=-1)
    if (rows < 0).any() or (np.abs(rows.sum(axis=1) - 1) > SUM_TOLERANCE).any():
        q = np.full(array.shape, -np.inf)
        q[mdp.state_of, _columns(mdp)] = np.nan_to_num(entries)  # an action worth −∞ still beats one not offered
        return _taking(mdp, q.argmax(axis=1))
    totals = mdp.per_state(np.add, entries)
    for state in np.flatnonzero(mdp.live & (totals < 1 - SUM_TOLERANCE))[:1]:
        raise InputError(f"{_state(mdp, state)} gives probability to an action that it lacks. {_offered(mdp, state)}")
    return np.asarray(entries / totals[mdp.state_of])


def tables_from_array(mdp: MDP, given: ArrayLike) -> dict[str, Any]:
    """`{"values": …}` by name from an entry for each state, or `{"q": …}` from a row for each."""
    array, live = _by_state(mdp, given), np.flatnonzero(mdp.live).tolist()
    if array.ndim == 1:
        return {"values": {mdp.states[state]: array.item(state) for state in live}}
    q = _per_pair(mdp, array).tolist()
    return {"q": {mdp.states[state]: {mdp.action_name(pair): q[pair] for pair in mdp.pairs(state)} for state in live}}


def _by_state(mdp: MDP, given: ArrayLike) -> Floats:
    """The rows of the table's states. On a map, the array may have one for every cell, or the map's shape."""
    try:
        array = np.asarray(given, float)
    except (TypeError, ValueError):
        raise InputError(f"an array should hold numbers, in rows of equal length, not {given!r:.60}.") from None
    numbering, cells = mdp.numbering, mdp.numbering.cells
    states, actions = len(numbering.states), len(numbering.actions)
    layouts: list[tuple[tuple[int, ...], Ints]] = [((states,), numbering.rows)]
    if cells:
        layouts += [((cells.shape[0] * cells.shape[1],), cells.places), (cells.shape, cells.places)]
    if array.shape[:1] == (states + 1,) and mdp.live[mdp.table.next_state[mdp.table.ends]].any():
        layouts += [((states + 1,), numbering.rows)]  # `world.arrays()` has one more state here, for the end
    for shape, rows in layouts:
        if array.shape in (shape, (*shape, actions)):
            return array.reshape(-1, *array.shape[len(shape) :])[rows]
    raise InputError(
        f"the array has the shape {array.shape}, and should have (states,) = ({states},) or (states, actions) = "
        f"{states, actions}, in the order of world.states and world.actions."
    )


def _columns(mdp: MDP) -> Ints:
    """Per pair: the number of its action."""
    return np.asarray(mdp.numbering.columns[mdp.action])


def _per_pair(mdp: MDP, array: Floats) -> Floats:
    entries = array[mdp.state_of, _columns(mdp)]
    for pair in np.flatnonzero(np.isnan(entries))[:1]:
        raise InputError(f"{_state(mdp, mdp.state_of[pair])} has NaN for {mdp.action_name(pair)!r}. Give a number.")
    return np.asarray(entries)


def _taking(mdp: MDP, numbers: Floats | Ints) -> Floats:
    """The policy of an action number for each state. A state with no choice to make may have any entry."""
    policy = (_columns(mdp) == numbers[mdp.state_of]) | (mdp.action_counts == 1)[mdp.state_of]
    for state in np.flatnonzero(mdp.live & (mdp.per_state(np.add, policy) == 0))[:1]:
        raise InputError(f"{_state(mdp, state)} has no action number {numbers[state]:g}. {_offered(mdp, state)}")
    return np.asarray(policy, float)


def _state(mdp: MDP, state: int) -> str:
    return f"row {mdp.numbering.rows[state]} (state {mdp.states[state]!r})"


def _offered(mdp: MDP, state: int) -> str:
    numbers = sorted(mdp.numbering.columns[mdp.action[mdp.pairs(state)]].tolist())
    listed = ", ".join(f"{number} for {mdp.numbering.actions[number]!r}" for number in numbers[:8])
    return f"It offers {listed}{', …' if len(numbers) > 8 else '.'}"
