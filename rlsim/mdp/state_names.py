"""What states are called. Names are made on demand, so a million states cost no million strings."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Protocol

import numpy as np

from rlsim.core.arrays import Ints


class StateNames(Protocol):
    """The names of a table's states, by number."""

    def __len__(self) -> int: ...

    def __getitem__(self, state: int) -> str: ...

    def __iter__(self) -> Iterator[str]: ...

    def find(self, name: str) -> int | None:
        """The state with exactly this name."""

    def find_all(self, names: Sequence[str]) -> Ints:
        """The same for many names, with −1 for None."""

    @property
    def keys(self) -> Ints:
        """A number for each state that stays the same when the world is edited. Never saved."""


class StateNameList:
    """Names that are given one by one."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, state: int) -> str:
        return self._names[state]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def find(self, name: str) -> int | None:
        return self._states.get(name)

    def find_all(self, names: Sequence[str]) -> Ints:
        return np.array([self._states.get(name, -1) for name in names], np.intp)

    @cached_property
    def keys(self) -> Ints:
        return np.fromiter(map(hash, self._names), np.int64, len(self))

    @cached_property
    def _states(self) -> dict[str, int]:
        return {name: state for state, name in enumerate(self._names)}
