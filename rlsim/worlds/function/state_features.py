"""The features that a user's function gives each state, or each state and action."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from rlsim.core.errors import InputError
from rlsim.core.names import name_of
from rlsim.mdp.table import TypedFeatures
from rlsim.worlds.function.keys import with_keys
from rlsim.worlds.function.messages import USER_ERRORS, describe_error, line_of_error, line_of_function, located
from rlsim.worlds.function.search import Search
from rlsim.worlds.function.watchdog import watched

MAX_NUMBERS = 5_000_000  # in all the lists together

_LARGEST = 1e50


def listed_features(
    function: Callable[..., Any], keys: Mapping[str, Any], search: Search, patience: float | None
) -> dict[str, TypedFeatures]:
    """Those of each state that has actions, as a world's file would have them."""
    parameters = inspect.signature(function).parameters.items()
    by_action = sum(name not in keys and each.default is each.empty for name, each in parameters) > 1
    function, actions = with_keys(function, keys, after=2 if by_action else 1), list(search.actions)
    lengths: list[int] = []

    def vector(state: int, *action: Any) -> tuple[float, ...]:
        try:
            numbers = _checked(function(search.states[state], *action), lengths)
        except USER_ERRORS as error:
            place = search.place(state, *action) if action else f"state {search.names[state]!r:.60}"
            line = "" if isinstance(error, InputError) else line_of_error(error)
            raise located(describe_error(error), f"features of {place}", line or line_of_function(function)) from error
        lengths.append(len(numbers))
        return numbers

    found: dict[str, TypedFeatures] = {}
    with watched(patience, lengths.__len__):
        for state, first, end in zip(search.expanded, search.first_pair, search.first_pair[1:], strict=False):
            if offered := [actions[number] for number in search.action[first:end]]:
                name = search.names[state]
                found[name] = {name_of(each): vector(state, each) for each in offered} if by_action else vector(state)
    return found


def _checked(returned: Any, earlier_lengths: list[int]) -> tuple[float, ...]:
    numbers = np.asarray(returned)
    if numbers.ndim != 1 or not numbers.size or numbers.dtype.kind not in "biuf":
        raise InputError(f"it should return a list of numbers, but gave {returned!r:.80}.")
    if not (np.abs(numbers.astype(float)) <= _LARGEST).all():
        raise InputError(f"a feature is NaN, or larger than {_LARGEST:g}. Make it a finite number.")
    if earlier_lengths and len(numbers) != earlier_lengths[0]:
        raise InputError(f"it gave {len(numbers)} numbers, and the first list had {earlier_lengths[0]}.")
    if len(numbers) * (len(earlier_lengths) + 1) > MAX_NUMBERS:
        raise InputError(f"the lists hold more than the limit of {MAX_NUMBERS:,} numbers. Use fewer features.")
    return tuple(numbers.astype(float).tolist())
