"""The features that a world's file gives its states, under the key `features`.

They are matched to the table only when they are used, so that they never keep a half-edited world from running.
"""

from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError, error_location
from rlsim.mdp.table import MDP, TypedFeatures

_Vector = Sequence[float]


def typed_count(mdp: MDP) -> int:
    """How many features there are."""
    if not mdp.typed_features:
        raise InputError('this world has no features of its own. Add them to its file: "features": {"A": [1, 0], …}.')
    return len(_vectors(next(iter(mdp.typed_features.values())))[0])


def typed_by_action(mdp: MDP) -> bool:
    """Whether any state has a list of features for each of its actions."""
    return any(map(_is_by_action, mdp.typed_features.values()))


def feature_rows(mdp: MDP) -> Floats:
    """A row for each state, or for each pair if they are `typed_by_action`. A terminal state's features are 0."""
    count, by_action = typed_count(mdp), typed_by_action(mdp)
    rows = np.zeros((mdp.pair_count if by_action else mdp.state_count, count))
    for state in np.flatnonzero(mdp.live).tolist():
        name = mdp.states[state]
        with error_location(f"features: state {name!r:.60}"):
            if (typed := mdp.typed_features.get(name)) is None:
                raise InputError("it has none. Add a list for each state that has actions.")
            vectors = _in_action_order(typed, mdp.actions_of(state))
            if wrong := {len(vector) for vector in vectors} - {count}:
                raise InputError(f"it has {min(wrong)} numbers, and the first list has {count}. Make them as long.")
        rows[mdp.pairs(state) if by_action else [state]] = vectors
    return rows


def partial_vectors(typed: TypedFeatures, actions: list[str]) -> list[_Vector]:
    """One for each action of a state that may be half edited. An action that has none gets an empty one."""
    if isinstance(typed, Mapping):
        return [typed.get(action, ()) for action in actions]
    vectors = _vectors(typed) if _is_by_action(typed) else _vectors(typed) * len(actions)
    return (vectors + [()] * len(actions))[: len(actions)]


def _is_by_action(typed: TypedFeatures) -> bool:
    return isinstance(typed, Mapping) or isinstance(typed[0], Sequence)


def _vectors(typed: TypedFeatures) -> list[_Vector]:
    if isinstance(typed, Mapping):
        return list(typed.values())
    return cast(list[_Vector], list(typed) if _is_by_action(typed) else [typed])


def _in_action_order(typed: TypedFeatures, actions: list[str]) -> list[_Vector]:
    vectors = _vectors(typed)
    if isinstance(typed, Mapping) and typed.keys() >= set(actions):
        return [typed[action] for action in actions]
    if isinstance(typed, Mapping) or (_is_by_action(typed) and len(vectors) != len(actions)):
        raise InputError(f"give one list for each of its actions, {', '.join(actions):.200}, or one for them all.")
    return vectors
