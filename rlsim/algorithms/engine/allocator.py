"""Allocation of a run's state. Each array has a row per run, and a kind that says what an edit does to it."""

import math
from enum import Enum, auto
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from rlsim.core.arrays import Ints
from rlsim.mdp.table import MDP
from rlsim.numerics.nested_arrays import named_arrays
from rlsim.numerics.random_streams import RandomStream, StreamPurpose, random_streams
from rlsim.worlds.continuous.simulator import Dynamics, Simulator


class ArrayKind(Enum):
    STATE = auto()  # an entry per state, which follows its state into an edited world
    PAIR = auto()  # the same, per pair
    STATE_PER_PAIR = auto()  # the same, and each entry is the number of a state, or −1 once that state is gone
    KEPT = auto()  # plain numbers that do not depend on the world's layout
    NUMBERED = auto()  # learned, and refers to states by number, so is saved, but is cleared when those change
    BUFFER = auto()  # refers to states or pairs by number, so is cleared when those change
    GIVEN = auto()  # comes from the setup, and is shared by all runs


_CACHE_LINE = 64  # bytes

Stores = dict[str, tuple[ArrayKind, NDArray[Any]]]


class Allocator:
    """Makes the arrays of some runs that have not begun.

    An array that holds something learned has a `name`, under which a lesson saves it. Changing one needs a migration.
    """

    def __init__(
        self,
        mdp: MDP,
        seeds: Ints,
        longest_episode: int = 0,
        initial_q: ArrayLike = 0,
        simulator: Simulator | None = None,
    ) -> None:
        """With the `simulator` of a continuous world, `mdp` is only the layout of its ring of observations."""
        self.simulator = simulator
        self.dynamics: Dynamics = simulator or mdp
        self.mdp, self.seeds, self.longest_episode = mdp, seeds, longest_episode
        self.initial_q = np.asarray(initial_q)
        self._made: dict[int, tuple[ArrayKind, str]] = {}

    def per_state(self, name: str, *shape: int, fill: ArrayLike = 0, dtype: DTypeLike = float) -> NDArray[Any]:
        return self._make(ArrayKind.STATE, name, (self.mdp.state_count, *shape), dtype, fill)

    def per_pair(self, name: str, *shape: int, fill: ArrayLike = 0, dtype: DTypeLike = float) -> NDArray[Any]:
        return self._make(ArrayKind.PAIR, name, (self.mdp.pair_count, *shape), dtype, fill)

    def state_per_pair(self, name: str, *shape: int) -> NDArray[Any]:
        return self._make(ArrayKind.STATE_PER_PAIR, name, (self.mdp.pair_count, *shape), np.int32)

    def kept(self, name: str, *shape: int, fill: ArrayLike = 0, dtype: DTypeLike = float) -> NDArray[Any]:
        return self._make(ArrayKind.KEPT, name, shape, dtype, fill)

    def numbered(self, name: str, *shape: int, dtype: DTypeLike = float) -> NDArray[Any]:
        return self._make(ArrayKind.NUMBERED, name, shape, dtype)

    def buffer(self, *shape: int, dtype: DTypeLike = float) -> NDArray[Any]:
        return self._make(ArrayKind.BUFFER, "", shape, dtype)

    def record(self, **fields: DTypeLike) -> NDArray[Any]:
        """A buffer of one record for each run, for single numbers that a rule changes."""
        return self.buffer(dtype=record_dtype(**fields))

    def given(self, rows: NDArray[Any]) -> NDArray[Any]:
        return self._register(ArrayKind.GIVEN, "", np.ascontiguousarray(rows).view())

    def stream(self, name: str, purpose: StreamPurpose) -> RandomStream:
        return self._register(ArrayKind.KEPT, name, random_streams(self.seeds, purpose))

    def kind(self, array: NDArray[Any]) -> ArrayKind:
        return self._made[id(array)][0]

    def stores(self, nested: Any) -> Stores:
        """Each array in some named tuples, with its kind. One that has no name is listed under its field's path."""
        return {self._made[id(array)][1] or path: (self.kind(array), array) for path, array in named_arrays(nested)}

    def _make(
        self, kind: ArrayKind, name: str, shape: tuple[int, ...], dtype: DTypeLike, fill: ArrayLike = 0
    ) -> NDArray[Any]:
        if self.simulator and kind in (ArrayKind.STATE, ArrayKind.PAIR):  # an entry lasts only as long as its row
            kind, name = ArrayKind.BUFFER, ""
        array = _aligned_zeros((len(self.seeds), *shape), np.dtype(dtype))
        if np.count_nonzero(fill):  # zeros that are never written take no memory
            array[:] = fill
        return self._register(kind, name, array)

    def _register(self, kind: ArrayKind, name: str, array: NDArray[Any]) -> NDArray[Any]:
        self._made[id(array)] = kind, name
        return array


def _aligned_zeros(shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
    """They begin on a cache line, since the vector units are much slower on numbers that lie across two."""
    memory = np.zeros(math.prod(shape) * dtype.itemsize + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % _CACHE_LINE)


def record_dtype(**fields: DTypeLike) -> np.dtype[np.void]:
    """The type of a record with these fields."""
    return np.dtype(list(fields.items()), align=True)
