"""Edits of a graph. Each returns a new graph, which may have faults, or refuses with an `InputError`."""

from collections.abc import Collection, Mapping
from typing import Any, TypeVar

import numpy as np

from rlsim.core.errors import InputError
from rlsim.worlds.graph.auto_layout import MAX_DRAWN_STATES, fits_diagram, state_positions
from rlsim.worlds.graph.model import Graph, Point
from rlsim.worlds.graph.transitions import TransitionRow, Transitions
from rlsim.worlds.rewards import rebalanced
from rlsim.worlds.unique_names import unused_name, validate_name

T = TypeVar("T")


def add_state(graph: Graph, at: Point) -> Graph:
    """With one more state, which comes last."""
    names = graph.state_names()
    if len(names) >= MAX_DRAWN_STATES:
        raise InputError(f"a diagram has room for {MAX_DRAWN_STATES} states. Add more in the table.")
    name = unused_name(names)
    return graph.changed(states=(*names, name), positions=state_positions(graph) | {name: at})


def move_state(graph: Graph, state: str, to: Point) -> Graph:
    return graph.changed(positions=state_positions(graph) | {state: to})


def rename_state(graph: Graph, old: str, typed: str) -> Graph:
    new = validate_name(typed, set(graph.state_names()) - {old}, "state")
    return _with_states(graph, {old: new})


def delete_state(graph: Graph, state: str) -> Graph:
    """Without the state, its actions and the outcomes that led to it."""
    touching = _rows_with(graph.transitions.source, state) + _rows_with(graph.transitions.target, state)
    return _with_states(delete_rows(graph, touching), {state: None})


def toggle_terminal(graph: Graph, state: str) -> Graph:
    """A state that becomes terminal loses its actions, and stops being a start."""
    if state in graph.terminal:
        return _same_layout(graph, terminal=tuple(name for name in graph.terminal if name != state))
    graph = delete_rows(graph, _rows_with(graph.transitions.source, state))
    return graph.changed(terminal=(*graph.terminal, state), start=_start(graph.start_probabilities(), {state: None}))


def toggle_start(graph: Graph, state: str) -> Graph:
    """With the state added to the starts or taken from them. They then share the start equally."""
    probabilities = graph.start_probabilities()
    starts = [name for name in (*probabilities, state) if name != state or state not in probabilities]
    return graph.changed(start=_start(dict.fromkeys(starts, 1.0), {}))


def add_action(graph: Graph, source: str, target: str) -> Graph:
    """With a new action, in the last row, that is certain to lead to `target`."""
    taken = actions_of(graph, source)
    name = next(name for index in range(len(taken) + 1) if (name := f"a{index + 1}") not in taken)
    transitions = _appended(graph, TransitionRow(source, name, target))
    return _same_layout(graph, transitions=transitions, terminal=[each for each in graph.terminal if each != source])


def rename_action(graph: Graph, source: str, old: str, typed: str) -> Graph:
    new = validate_name(typed, actions_of(graph, source) - {old}, f"action of state {source!r}")
    transitions = graph.transitions.replaced("action", dict.fromkeys(rows_of(graph, source, old), new))
    policy = dict(graph.policy)
    if (choice := policy.get(source)) is not None:
        policy[source] = (new if choice == old else choice) if isinstance(choice, str) else _renamed(choice, {old: new})
    return _same_layout(graph, transitions=transitions, policy=policy)


def add_outcome(graph: Graph, source: str, action: str, target: str) -> Graph:
    """With one more outcome, in the last row. It takes an equal share, which the others give up in proportion."""
    graph = _same_layout(graph, transitions=_appended(graph, TransitionRow(source, action, target, 0.0)))
    return set_probability(graph, len(graph.transitions) - 1, 1 / len(rows_of(graph, source, action)))


def set_probability(graph: Graph, row: int, probability: float) -> Graph:
    """With this outcome's probability set, and the rest shared among the action's other outcomes."""
    if not 0 <= probability <= 1:
        raise InputError(f"a probability is between 0 and 1, not {probability:g}.")
    siblings = rows_of(graph, *graph.transitions[row][:2])
    shares = rebalanced([graph.transitions.p[each] for each in siblings], siblings.index(row), probability)
    return _same_layout(graph, transitions=graph.transitions.replaced("p", dict(zip(siblings, shares, strict=True))))


def change_row(graph: Graph, row: int, **changes: Any) -> Graph:
    """With some fields of one transition changed, and nothing else."""
    changed = graph.transitions[row]._replace(**changes)
    return graph.changed(transitions=graph.transitions.spliced(row, row + 1, [changed]))


def add_row(graph: Graph, like: int | None) -> Graph:
    """With a last row to be filled in: a new action between the states of another row, if there is one."""
    if like is not None:
        return add_action(graph, graph.transitions.source[like], graph.transitions.target[like])
    names, terminal = graph.state_names(), set(graph.terminal)
    state = next((name for name in names if name not in terminal), None) or unused_name(names)
    return add_action(graph, state, state)


def delete_rows(graph: Graph, rows: Collection[int]) -> Graph:
    """Without these outcomes. What is left of an action is scaled up to fill their place."""
    transitions, deleted = graph.transitions, list(rows)
    pair = transitions.numbered.pair
    left = np.isin(pair, pair[deleted])
    left[deleted] = False
    totals = np.bincount(pair, transitions.probabilities * left)[pair]
    siblings = np.flatnonzero(left & (totals != 0)).tolist()
    scaled = {row: round(transitions.p[row] / totals.item(row), 12) for row in siblings}
    return _same_layout(graph, transitions=transitions.replaced("p", scaled).without(deleted))


def actions_of(graph: Graph, state: str) -> set[str]:
    return {graph.transitions.action[row] for row in _rows_with(graph.transitions.source, state)}


def rows_of(graph: Graph, source: str, action: str) -> list[int]:
    return [row for row in _rows_with(graph.transitions.source, source) if graph.transitions.action[row] == action]


def _rows_with(column: tuple[str, ...], name: str) -> list[int]:
    return [row for row, each in enumerate(column) if each == name]


def _same_layout(graph: Graph, **changes: Any) -> Graph:
    """Apply a change, first fixing the order and the position of every state so that none moves."""
    places = state_positions(graph) if fits_diagram(graph) else graph.positions
    return graph.changed(states=tuple(graph.state_names()), positions=places, **changes)


def _appended(graph: Graph, transition: TransitionRow) -> Transitions:
    return graph.transitions.spliced(len(graph.transitions), len(graph.transitions), [transition])


def _with_states(graph: Graph, names: Mapping[str, str | None]) -> Graph:
    """With some states renamed wherever they are mentioned, or forgotten where the new name is None."""
    graph = _same_layout(graph)
    transitions = graph.transitions
    for field in "source", "target":
        rows = {row: new for old, new in names.items() if new for row in _rows_with(getattr(transitions, field), old)}
        transitions = transitions.replaced(field, rows) if rows else transitions
    return graph.changed(
        transitions=transitions,
        start=_start(graph.start_probabilities(), names),
        **{key: tuple(_renamed(dict.fromkeys(getattr(graph, key)), names)) for key in ("states", "terminal")},
        **{key: _renamed(getattr(graph, key), names) for key in ("positions", "captions", "policy")},
    )


def _renamed(by_name: Mapping[str, T], names: Mapping[str, str | None]) -> dict[str, T]:
    return {new: value for old, value in by_name.items() if (new := names.get(old, old)) is not None}


def _start(weights: Mapping[str, float], names: Mapping[str, str | None]) -> str | dict[str, float] | None:
    kept = {name: weight for name, weight in _renamed(weights, names).items() if weight > 0}
    if len(kept) <= 1:
        return next(iter(kept), None)
    return {name: round(weight / sum(kept.values()), 12) for name, weight in kept.items()}
