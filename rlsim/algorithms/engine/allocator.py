"""Making the arrays that hold all of a run's state. Each has a row per run, and says what an edit does to it."""

from enum import Enum, auto
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from rlsim.core.arrays import Ints
from rlsim.mdp.table import MDP
from rlsim.numerics.random_streams import RandomStream, StreamPurpose, random_streams


class ArrayKind(Enum):
    STATE = auto()  # an entry per state, which follows its state into an edited world
    PAIR = auto()  # the same, per pair
    KEPT = auto()  # plain numbers that do not depend on the world's layout
    BUFFER = auto()  # refers to states or pairs by number, so is cleared when those change
    GIVEN = auto()  # comes from the setup, and is shared by all runs


class Allocator:
    """Hands out the arrays of some runs that have not begun."""

    def __init__(self, mdp: MDP, seeds: Ints, longest_episode: int = 0, initial_q: ArrayLike = 0) -> None:
        self.mdp = mdp
        self.seeds = seeds
        self.longest_episode = longest_episode
        self.initial_q = np.asarray(initial_q)
        self._spans: dict[int, ArrayKind] = {}

    def per_state(self, fill: ArrayLike = 0, dtype: DTypeLike = float, each: tuple[int, ...] = ()) -> NDArray[Any]:
        return self._make(ArrayKind.STATE, (self.mdp.state_count, *each), dtype, fill)

    def per_pair(self, fill: ArrayLike = 0, dtype: DTypeLike = float, each: tuple[int, ...] = ()) -> NDArray[Any]:
        return self._make(ArrayKind.PAIR, (self.mdp.pair_count, *each), dtype, fill)

    def kept(self, *shape: int, dtype: DTypeLike = float) -> NDArray[Any]:
        return self._make(ArrayKind.KEPT, shape, dtype, 0)

    def buffer(self, *shape: int, dtype: DTypeLike = float) -> NDArray[Any]:
        """With no shape and a structured `dtype`, each run has one record."""
        return self._make(ArrayKind.BUFFER, shape, dtype, 0)

    def given(self, rows: NDArray[Any]) -> NDArray[Any]:
        return self._marked(ArrayKind.GIVEN, np.ascontiguousarray(rows).view())

    def stream(self, purpose: StreamPurpose) -> RandomStream:
        return self._marked(ArrayKind.KEPT, random_streams(self.seeds, purpose))

    def span(self, array: NDArray[Any]) -> ArrayKind:
        return self._spans[id(array)]

    def _make(self, span: ArrayKind, shape: tuple[int, ...], dtype: DTypeLike, fill: ArrayLike) -> NDArray[Any]:
        array = np.zeros((len(self.seeds), *shape), dtype)
        if np.count_nonzero(fill):  # zeros that are never written take no memory
            array[:] = fill
        return self._marked(span, array)

    def _marked(self, span: ArrayKind, array: NDArray[Any]) -> NDArray[Any]:
        self._spans[id(array)] = span
        return array


def record_dtype(**fields: DTypeLike) -> np.dtype[np.void]:
    """The type of a record with these fields."""
    return np.dtype(list(fields.items()), align=True)
