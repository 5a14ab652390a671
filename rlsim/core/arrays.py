"""Short names for the array types in use, and arrays as plain lists."""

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


def finite_lists(numbers: Reals) -> list[Any]:
    """Nested lists that JSON can hold, with None for each number that is not finite."""
    return list(np.where(np.isfinite(numbers), numbers.astype(object), np.array(None)).tolist())
