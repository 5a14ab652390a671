"""The values of a discrete Gymnasium space, in the order in which arrays count them."""

from collections.abc import Hashable
from itertools import chain, product
from math import prod
from typing import Any

import numpy as np

from rlsim.core.errors import InputError

MAX_VALUES = 1_000_000
MAX_AXES = 1_000


def values_of(space: Any, what: str) -> list[Hashable]:
    """Whole numbers for `Discrete`, and tuples of them for `Tuple` and `MultiDiscrete`, the last changing fastest."""
    axes = _axes(space, what)
    if (count := prod(map(len, axes))) > MAX_VALUES:
        raise InputError(f"its {what} has {count:,} values, and the limit is {MAX_VALUES:,}.")
    return list(axes[0]) if _is_one_number(space) else list(product(*axes))


def box_axes(space: Any) -> int:
    """How many numbers are in a `Box`, or 0 for any other space."""
    if not (hasattr(space, "low") and hasattr(space, "high")):
        return 0
    if (axes := int(np.size(space.low))) > MAX_AXES:
        raise InputError(f"its observations have {axes:,} numbers each, and the limit is {MAX_AXES:,}.")
    return axes


def hashable(observation: Any) -> Hashable:
    """An observation as `values_of` lists it."""
    if isinstance(observation, np.ndarray):
        return tuple(observation.ravel().tolist()) if observation.ndim else int(observation)
    if not isinstance(observation, tuple | list):
        return int(observation) if isinstance(observation, bool | np.bool_) else observation
    parts = map(hashable, observation)
    return tuple(chain.from_iterable(part if isinstance(part, tuple) else [part] for part in parts))


def _is_one_number(space: Any) -> bool:
    return hasattr(space, "n") and not getattr(space, "shape", ())


def _axes(space: Any, what: str) -> list[range]:
    if _is_one_number(space):
        return [range(first := int(getattr(space, "start", 0)), first + int(space.n))]
    if hasattr(space, "nvec"):
        return [range(first, first + count) for first, count in zip(space.start.flat, space.nvec.flat, strict=True)]
    if isinstance(getattr(space, "spaces", None), tuple):
        return [axis for part in space.spaces for axis in _axes(part, what)]
    raise InputError(
        f"it publishes no transition table `P`, so its {what} should be Discrete, MultiDiscrete or a Tuple of those, "
        f"{'or a Box, ' if what == 'observation_space' else ''}not {space!r:.60}."
    )
