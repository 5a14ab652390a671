"""The array operations that a network is made of, in forms that allocate nothing."""

import math
from typing import Any

import numpy as np
from numba import types
from numba.extending import lower_builtin, register_jitable, type_callable
from numba.np.arrayobj import np_cfarray
from numpy.typing import NDArray

from rlsim.numerics.jit import rule, unaliased, vector_rule
from rlsim.optimization.optimizers.arithmetic import Vector


def reshape_view(array: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """A contiguous array's first numbers, in another shape. Compiled, `reshape` would need references counted."""
    return array.ravel()[: math.prod(shape)].reshape(shape)


def _generate_view(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind, shape = signature.args
    data = context.make_array(kind)(context, builder, arguments[0]).data
    return np_cfarray(context, builder, signature.return_type(types.CPointer(kind.dtype), shape), (data, arguments[1]))


type_callable(reshape_view)(lambda _: lambda array, shape: array.copy(ndim=len(shape)) if array.layout == "C" else None)
lower_builtin(reshape_view, types.Array, types.BaseTuple)(_generate_view)


@register_jitable(_nrt=True)  # type: ignore[untyped-decorator]
def matmul(left: Vector, right: Vector, product: Vector) -> None:
    """Multiply by BLAS, which numba can call only where references are counted."""
    np.dot(left, right, product)


@vector_rule
def sum_rows(matrix: Vector, total: Vector) -> None:
    clear(total)
    for row in range(len(matrix)):
        add_scaled(total, matrix[row], 1.0)


@rule
@unaliased
def add_biases(activations: Vector, biases: Vector, floor: float) -> None:
    """Add each unit's bias, and raise any result that is below `floor` to it. A floor of 0 makes ReLU units."""
    least = activations.dtype.type(floor)
    for row in range(len(activations)):
        for unit in range(activations.shape[1]):
            total = activations[row, unit] + biases[unit]
            activations[row, unit] = least if total < least else total


@rule
@unaliased
def relu_backward(gradients: Vector, activations: Vector) -> None:
    """A unit whose output was 0 passes no gradient back."""
    each, activation = reshape_view(gradients, (gradients.size,)), reshape_view(activations, (gradients.size,))
    for unit in range(len(each)):
        each[unit] *= activation[unit] > 0


@rule
@unaliased
def add_scaled(total: Vector, part: Vector, times: Any) -> None:
    for index in range(len(total)):
        total[index] += total.dtype.type(times) * part[index]


@rule
@unaliased
def copy(source: Vector, other: Vector) -> None:
    for index in range(len(other)):
        other[index] = source[index]


@rule
def clear(array: Vector) -> None:
    each = reshape_view(array, (array.size,))
    for index in range(len(each)):
        each[index] = 0
