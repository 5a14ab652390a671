"""Carrying what a run has learned into an edited world, or out to a file and back."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlsim.algorithms.engine.allocator import ArrayKind, Stores
from rlsim.core.arrays import Ints
from rlsim.core.errors import InputError
from rlsim.core.progress import RunCounts
from rlsim.mdp.table import MDP
from rlsim.runs.options import SavedRun

_BY_PLACE = ArrayKind.STATE, ArrayKind.PAIR, ArrayKind.STATE_PER_PAIR
_LEARNED = *_BY_PLACE, ArrayKind.KEPT, ArrayKind.NUMBERED


class IndexMapping(NamedTuple):
    """For each state and pair of a world, its index in an earlier world, or −1."""

    states: Ints
    pairs: Ints


class TableIndex(NamedTuple):
    """The part of a world that says which state and pair each entry of a table belongs to."""

    keys: Ints
    state_of: Ints
    action_names: tuple[str, ...]
    action: Ints

    @classmethod
    def of(cls, mdp: MDP) -> "TableIndex":
        return cls(mdp.states.keys, mdp.state_of, mdp.action_names, mdp.action)


class DetachedTables(NamedTuple):
    """What a run has learned, without its world. It holds what a `SavedRun` does, but as arrays."""

    counts: RunCounts
    numbering: TableIndex
    tables: Mapping[str, NDArray[Any]]


def same_layout(old: MDP, new: MDP) -> bool:
    """Whether the two number their states and pairs alike."""
    if old is new or not np.array_equal(old.table.first_pair, new.table.first_pair):
        return old is new
    renumbered = _numbers_among(old.action_names, new)
    changed = np.count_nonzero(old.states.keys != new.states.keys) + np.count_nonzero(old.action != renumbered)
    # One name that differs, where everything still leads where it did, is a state or an action renamed.
    return bool(changed == 0 or (changed == 1 and np.array_equal(old.table.next_state, new.table.next_state)))


def index_mapping(old: TableIndex, new: MDP) -> IndexMapping:
    states = _places(new.states.keys, old.keys)
    return _with_pairs(new, states, old.state_of, old.action_names, old.action)


def transfer_tables(old: Mapping[str, NDArray[Any]], new: Stores, came_from: IndexMapping | None) -> None:
    """Fill a new run's arrays from an earlier run's. With no mapping the layout is the same, and buffers survive."""
    renumbered = came_from and not np.array_equal(came_from.states, np.arange(len(came_from.states)))
    for name, (kind, array) in new.items():
        if kind is ArrayKind.GIVEN or name not in old or (renumbered and kind is ArrayKind.NUMBERED):
            continue
        if came_from and kind in _BY_PLACE and old[name].size:  # an empty table is one that was not in use
            places = came_from.states if kind is ArrayKind.STATE else came_from.pairs
            array[:, places >= 0] = old[name][:, places[places >= 0]]
            if kind is ArrayKind.STATE_PER_PAIR:
                array[...] = np.where(array < 0, -1, _places(array, came_from.states))
        elif old[name].shape == array.shape and not (came_from and kind is ArrayKind.BUFFER):
            array[...] = old[name]


def detach_tables(mdp: MDP, stores: Stores, counts: RunCounts) -> DetachedTables:
    return DetachedTables(
        counts, TableIndex.of(mdp), {name: array for name, (kind, array) in stores.items() if kind in _LEARNED}
    )


def to_saved(mdp: MDP, stores: Stores, counts: Mapping[str, int]) -> SavedRun:
    by_state = any(kind in _BY_PLACE for kind, _ in stores.values())
    states = {name: tuple(mdp.actions_of(state)) for state, name in enumerate(mdp.states)} if by_state else {}
    tables = {name: _listed(array[0]) for name, (kind, array) in stores.items() if kind in _LEARNED and array.size}
    return SavedRun.checked({"counts": counts, "states": states, "tables": tables})


def from_saved(saved: SavedRun, mdp: MDP, stores: Stores) -> None:
    """Fill a new run's arrays from a file's tables."""
    place = {name: index for index, name in enumerate(saved.states)}
    owners = np.repeat(np.arange(len(place)), [len(actions) for actions in saved.states.values()])
    names, actions = np.unique([action for each in saved.states.values() for action in each], return_inverse=True)
    lengths = {ArrayKind.STATE: len(place), ArrayKind.PAIR: len(owners), ArrayKind.STATE_PER_PAIR: len(owners)}
    learned, tables = {name: store for name, store in stores.items() if store[0] in _LEARNED}, {}
    for name, listed in saved.tables.items():
        try:
            kind, array = learned[name]
            shape = (lengths[kind], *array.shape[2:]) if kind in lengths else array.shape[1:]
            with np.errstate(over="raise"):  # a network holds single precision
                tables[name] = np.array(listed, array.dtype).reshape(1, *shape)
        except (KeyError, ValueError, TypeError, ArithmeticError):
            raise InputError(f"the saved table {name!r} does not fit this algorithm and world.") from None
    states = np.array([place.get(name, -1) for name in mdp.states] if place else [-1] * mdp.state_count)
    transfer_tables(tables, stores, _with_pairs(mdp, states, owners, tuple(names), actions))


def _with_pairs(
    new: MDP, states: Ints, old_owners: Ints, old_names: tuple[str, ...], old_actions: Ints
) -> IndexMapping:
    actions, width = _numbers_among(old_names, new), np.int64(len(old_names) + 1)
    return IndexMapping(states, _places(states[new.state_of] * width + actions, old_owners * width + old_actions))


def _numbers_among(names: tuple[str, ...], mdp: MDP) -> Ints:
    """Per pair: where its action stands among these names, or one past their end."""
    known = {name: index for index, name in enumerate(names)}
    return np.array([known.get(name, len(names)) for name in mdp.action_names])[mdp.action]


def _places(wanted: Ints, among: Ints) -> Ints:
    if len(among) == 0:
        return np.full(len(wanted), -1)
    order = np.argsort(among, kind="stable")
    nearest = order[np.searchsorted(among[order], wanted).clip(max=len(among) - 1)]
    return np.where(among[nearest] == wanted, nearest, -1)


def _listed(array: NDArray[Any]) -> list[Any]:
    """Strict JSON has no infinities, so those are written as text."""
    if not np.isfinite(array).all():
        array = np.where(np.isfinite(array), array.astype(object), array.astype(str))
    return list(array.tolist())
