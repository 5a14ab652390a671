"""Short names for the array types in use."""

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
