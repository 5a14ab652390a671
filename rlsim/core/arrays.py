"""Short names for the array types in use, and ways to hand out an array: as plain lists, or in batches."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Reals = NDArray[np.floating[Any]]  # of single or double precision

Index = int | np.integer[Any]

# One element of a structured array. Kernels read and write its fields as attributes.
Record = Any

_NUMBERS_AT_ONCE = 1_000_000


def finite_lists(numbers: Reals) -> list[Any]:
    """Nested lists that JSON can hold, with None for each number that is not finite."""
    return list(np.where(np.isfinite(numbers), numbers.astype(object), np.array(None)).tolist())


def row_batches(rows: Floats, width: int) -> Iterator[Floats]:
    """As many rows at a time as fit in a few megabytes, if working on one takes `width` numbers."""
    count = max(1, _NUMBERS_AT_ONCE // max(width, 1))
    return (rows[first : first + count] for first in range(0, len(rows), count))
