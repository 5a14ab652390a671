"""The compiled helpers that the optimizers' rules share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlsim.core.arrays import Record
from rlsim.numerics.jit import rule
from rlsim.numerics.schedules import scheduled

Vector = NDArray[np.floating[Any]]


@rule
def learning_rate(optimizer: Record, count: int) -> float:
    return scheduled(optimizer.lr, count - 1)


# A kernel that called `np.finfo` itself would import SciPy's linear algebra, 20 MB, whenever it was loaded.
_LEAST_SINGLE, _LEAST_DOUBLE = (float(limits.tiny / limits.eps) for limits in (np.finfo(np.float32), np.finfo(float)))


@rule
def flush_subnormal(memory: Any, like: Vector) -> Any:
    """0 in place of a number about to become subnormal, on which a processor is many times slower.

    The memory of a weight that gets no gradient would otherwise decay into that range and stay there.
    """
    least = like.dtype.type(_LEAST_SINGLE if like.itemsize == 4 else _LEAST_DOUBLE)
    return like.dtype.type(0) if abs(memory) < least else memory
