"""From a function to the table."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np

from rlsim.core.arrays import Floats, Ints
from rlsim.core.errors import InputError
from rlsim.core.names import name_of
from rlsim.mdp.coordinates import MAX_AXES, Coordinates
from rlsim.mdp.policies import SUM_TOLERANCE
from rlsim.mdp.state_names import StateNameList
from rlsim.mdp.table import MDP, Table
from rlsim.worlds.function.definition import Definition
from rlsim.worlds.function.messages import line_of_outcome, located
from rlsim.worlds.function.search import Search
from rlsim.worlds.function.state_features import listed_features
from rlsim.worlds.rewards import probability_fault

_ROUNDING = 1e-15
_NUMBERS = int, float, np.integer, np.floating, np.bool_


def compile_function(definition: Definition, keys: Mapping[str, Any]) -> MDP:
    """The table for these values of the keys. An outcome's `detail` is its row, as in a graph."""
    search = Search(definition, keys)
    _check_start(search)
    probability = _checked_probabilities(search)
    action_counts = np.zeros(len(search.states), np.intp)
    action_counts[search.expanded] = np.diff(search.first_pair)
    points = [_point(state) for state in search.states]
    axes = _axes(definition.axes, search.states[search.expanded[0]], list(compress(points, action_counts)))

    order = _state_order(search, points if axes else None)
    rank = np.argsort(order)
    pairs = _regrouped(np.asarray(search.first_pair), np.argsort(rank[search.expanded]))
    rows = _regrouped(np.asarray(search.first_outcome), pairs)
    next_state = np.asarray(search.next_state)[rows]
    ends = np.frombuffer(search.terminated, bool)[rows]
    table = Table.of(
        np.r_[0, action_counts[order].cumsum()],
        np.r_[0, np.diff(search.first_outcome)[pairs].cumsum()],
        probability[rows],
        rank.astype(np.uint32)[next_state],
        np.asarray(search.reward)[rows],
        np.zeros(len(ends)),
        ends if action_counts.all() else ends | (action_counts == 0)[next_state],
    )
    names = StateNameList(_distinct([search.names[state] for state in order.tolist()], "states"))
    action_names, action = _action_order(search, np.asarray(search.action)[pairs], table.first_pair)
    features = listed_features(definition.features, keys, search, definition.patience) if definition.features else {}
    return MDP(
        table,
        definition.gamma,
        _start(search)[order],
        names,
        action_names,
        action,
        detail=np.arange(len(ends), dtype=np.int32),
        coordinates=Coordinates(axes, names) if axes else None,
        typed_features=features,
    )


def _checked_probabilities(search: Search) -> Floats:
    """The probabilities, scaled to sum to exactly 1, unless they or the rewards are wrong."""
    probability, reward, first = (
        np.asarray(search.probability),
        np.asarray(search.reward),
        np.asarray(search.first_outcome),
    )
    counts = np.diff(first)
    totals = np.zeros(len(counts))
    totals[counts > 0] = np.add.reduceat(probability, first[:-1][counts > 0])
    wrong = ~(np.abs(totals - 1) <= SUM_TOLERANCE)
    wrong[np.searchsorted(first, np.flatnonzero((probability < 0) | ~np.isfinite(reward)), "right") - 1] = True
    if wrong.any():
        raise _pair_fault(search, int(wrong.argmax()))
    if np.abs(totals - 1).max(initial=0) > _ROUNDING:  # otherwise they are saved just as the user wrote them
        probability /= totals.repeat(counts)
    return probability


def _pair_fault(search: Search, pair: int) -> InputError:
    def is_wrong(outcome: Any) -> bool:
        return bool(np.any(outcome[0] < 0) or not np.isfinite(np.asarray(outcome[2], float)).all())

    state = search.expanded[np.searchsorted(search.first_pair, pair, "right") - 1]
    action = list(search.actions)[search.action[pair]]
    rows = slice(search.first_outcome[pair], search.first_outcome[pair + 1])
    problem = probability_fault(search.probability[rows]) or "a reward is infinite or NaN. Make it a finite number."
    if rows.start == rows.stop:
        problem = "it has no outcomes. Yield one, or leave the action out of this state's `actions`."
    line = line_of_outcome(search.transitions, search.states[state], action, is_wrong)
    return located(problem, search.place(state, action), line)


def _point(state: Any) -> tuple[Any, ...]:
    """The state's numbers, or none if it holds anything else."""
    parts = state if isinstance(state, tuple) else (state,)
    for part in parts:
        if type(part) is not int and (not isinstance(part, _NUMBERS) or hasattr(part, "name")):  # an Enum has a name
            return ()
    return parts


def _axes(given: Sequence[str], start: Any, points: list[tuple[Any, ...]]) -> tuple[str, ...]:
    """A name for each axis, if the states that have actions all have equally many numbers."""
    sizes = set(map(len, points))
    size = sizes.pop() if len(sizes) == 1 else 0
    if given and points and len(given) != size:
        raise InputError(
            f"axes: it has {len(given)} names, so every state that has actions should have as many numbers."
        )
    numbered = ["state"] if size == 1 else [f"state[{axis}]" for axis in range(size)]
    return tuple(given or getattr(start, "_fields", numbered)) if 0 < size <= MAX_AXES else ()


def _state_order(search: Search, points: list[tuple[Any, ...]] | None) -> Ints:
    """The listed states, and then the rest: by their coordinates if they have any, and otherwise as they were found."""
    found = range(len(search.states))
    placed = sorted(compress(found, points), key=points.__getitem__) if points else []
    return np.fromiter(dict.fromkeys([*search.listed, *placed, *found]), np.intp)


def _regrouped(first: Ints, order: Ints | slice) -> Ints | slice:
    """The members of some groups, with the groups in a new order. It is a slice if nothing moves, to spare copies."""
    if isinstance(order, slice) or (np.diff(order) > 0).all():
        return slice(None)
    counts = np.diff(first).astype(np.intp)[order]
    members: Ints = (first[order] - (counts.cumsum() - counts)).repeat(counts) + np.arange(first[-1])
    return members


def _action_order(search: Search, action: Ints, first_pair: Ints) -> tuple[tuple[str, ...], Ints]:
    """The actions in the order of the state that has the most, and then the others. Also each pair's new number."""
    fullest = np.diff(first_pair).argmax()
    order = list(dict.fromkeys([*action[first_pair[fullest] : first_pair[fullest + 1]].tolist(), *action.tolist()]))
    names = list(map(name_of, search.actions))
    return tuple(_distinct([names[each] for each in order], "actions")), np.argsort(order)[action]


def _distinct(names: list[str], things: str) -> list[str]:
    if len(set(names)) < len(names):
        name = Counter(names).most_common(1)[0][0]
        raise InputError(f"two different {things} are both named {name!r:.60}. Write it in one way throughout.")
    return names


def _check_start(search: Search) -> None:
    """The start states were the first to be expanded."""
    for state, action_count in zip(search.start, np.diff(search.first_pair), strict=False):
        if not action_count:
            raise InputError(
                f"start: state {search.names[state]!r:.60} has no actions. Start in a state that has some."
            )


def _start(search: Search) -> Floats:
    start = np.zeros(len(search.states))
    start[list(search.start)] = list(search.start.values())
    return np.asarray(start / start.sum())
