"""Edits of a graph. Each returns a new graph, which may have faults, or refuses with an `InputError`."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any, TypeVar

import numpy as np

from rlsim.core.errors import InputError
from rlsim.worlds.graph.auto_layout import MAX_DRAWN_STATES, fits_diagram, state_positions
from rlsim.worlds.graph.model import Graph, Point
from rlsim.worlds.graph.transitions import TransitionRow, Transitions
from rlsim.worlds.unique_names import unused_name, validate_name

T = TypeVar("T")

_BY_ACTION = "policy", "behaviour", "features"  # the keys that go by state, and then perhaps by action


def add_state(graph: Graph, at: Point) -> Graph:
    """With one more state, which comes last."""
    names = graph.state_names()
    if len(names) >= MAX_DRAWN_STATES:
        raise InputError(f"a diagram has room for {MAX_DRAWN_STATES} states. Add more in the table.")
    name = unused_name(names)
    return graph.changed(states=(*names, name), positions=state_positions(graph) | {name: at})


def move_state(graph: Graph, state: str, to: Point) -> Graph:
    return graph.changed(positions=state_positions(graph) | {state: to})


def move_label(graph: Graph, source: str, action: str, row: int | None, offset: Point) -> Graph:
    """With an action's label, or that of the outcome in `row`, drawn at an offset from halfway along its edge."""
    index = 0 if row is None else 1 + rows_of(graph, source, action).index(row)
    of_state = graph.label_offsets.get(source, {})
    offsets = dict(enumerate(of_state.get(action, ()))) | {index: offset}
    moved = of_state | {action: tuple(map(offsets.get, range(max(offsets) + 1)))}
    return _same_layout(graph, label_offsets=graph.label_offsets | {source: moved})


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
    by_state = {key: dict(getattr(graph, key)) for key in _BY_ACTION}
    for entries in by_state.values():
        if (entry := entries.get(source)) == old:
            entries[source] = new
        elif isinstance(entry, Mapping):
            entries[source] = _renamed(entry, {old: new})
    offsets = _with_actions(graph, {(source, old): new})
    return _same_layout(graph, transitions=transitions, label_offsets=offsets, **by_state)


def add_outcome(graph: Graph, source: str, action: str, target: str, typed: Collection[int] = ()) -> Graph:
    """With one more outcome, in the last row. It takes an equal share of what the `typed` rows leave."""
    graph = _same_layout(graph, transitions=_appended(graph, TransitionRow(source, action, target, 0.0)))
    siblings = rows_of(graph, source, action)
    share = _left_by(graph, siblings, typed) / len(set(siblings).difference(typed))
    return set_probability(graph, siblings[-1], round(share, 12), typed)


def set_probability(graph: Graph, row: int, probability: float, typed: Collection[int] = ()) -> Graph:
    """With this outcome's probability set. The `typed` rows keep theirs, and the action's others share the rest."""
    if not 0 <= probability <= 1:
        raise InputError(f"a probability is between 0 and 1, not {probability:g}.")
    graph = _same_layout(graph, transitions=graph.transitions.replaced("p", {row: probability}))
    shares = _shares_of_the_rest(graph, rows_of(graph, *graph.transitions[row][:2]), {row, *typed})
    return graph.changed(transitions=graph.transitions.replaced("p", shares))


def _left_by(graph: Graph, siblings: Collection[int], typed: Collection[int]) -> float:
    return max(1 - sum(graph.transitions.p[row] for row in siblings if row in typed), 0)


def _shares_of_the_rest(graph: Graph, siblings: Collection[int], typed: Collection[int]) -> dict[int, float]:
    """By row: what the typed rows leave, shared among the other rows in proportion to what they have."""
    weights = {row: max(graph.transitions.p[row], 0) for row in siblings if row not in typed}
    total, left = sum(weights.values()), _left_by(graph, siblings, typed)
    return {row: round(left * (each / total if total else 1 / len(weights)), 12) for row, each in weights.items()}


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


def delete_rows(graph: Graph, rows: Collection[int], typed: Collection[int] = ()) -> Graph:
    """Without these outcomes. What is left of an action is scaled up to fill their place, but for `typed` rows."""
    transitions, deleted = graph.transitions, list(rows)
    pair = transitions.numbered.pair
    left = np.isin(pair, pair[deleted])
    left[deleted] = False
    by_action = defaultdict[tuple[str, str], list[int]](list)
    for row in np.flatnonzero(left).tolist():
        by_action[transitions[row][:2]].append(row)
    shares = (_shares_of_the_rest(graph, each, typed if len(each) > 1 else ()) for each in by_action.values())
    scaled = transitions.replaced("p", {row: p for each in shares for row, p in each.items()})
    offsets = _with_actions(graph, {(transitions.source[row], transitions.action[row]): None for row in deleted})
    return _same_layout(graph, transitions=scaled.without(deleted), label_offsets=offsets)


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
        **{
            key: _renamed(getattr(graph, key), names)
            for key in ("positions", "captions", "label_offsets", "potentials", *_BY_ACTION)
        },
    )


def _with_actions(graph: Graph, names: Mapping[tuple[str, str], str | None]) -> dict[str, Any]:
    """The label offsets with some actions renamed, or forgotten where the new name is None."""
    renamed = {
        state: _renamed(actions, {action: names.get((state, action), action) for action in actions})
        for state, actions in graph.label_offsets.items()
    }
    return {state: actions for state, actions in renamed.items() if actions}


def _renamed(by_name: Mapping[str, T], names: Mapping[str, str | None]) -> dict[str, T]:
    return {new: value for old, value in by_name.items() if (new := names.get(old, old)) is not None}


def _start(weights: Mapping[str, float], names: Mapping[str, str | None]) -> str | dict[str, float] | None:
    kept = {name: weight for name, weight in _renamed(weights, names).items() if weight > 0}
    if len(kept) <= 1:
        return next(iter(kept), None)
    return {name: round(weight / sum(kept.values()), 12) for name, weight in kept.items()}
