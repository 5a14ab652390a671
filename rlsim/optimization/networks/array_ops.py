"""The array operations that a network is made of, in forms that allocate nothing."""

import math
from typing import Any

import numpy as np
from numba import types
from numba.extending import lower_builtin, register_jitable, type_callable
from numba.np.arrayobj import np_cfarray

from rlsim.numerics.jit import rule, vector_rule
from rlsim.optimization.optimizers.arithmetic import Vector


def reshape_view(array: Vector, shape: tuple[int, ...]) -> Vector:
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
def relu(activations: Vector) -> None:
    each, zero = reshape_view(activations, (activations.size,)), activations.dtype.type(0)
    for unit in range(len(each)):
        each[unit] = zero if each[unit] < zero else each[unit]


@rule
def relu_backward(gradients: Vector, activations: Vector) -> None:
    """A unit whose output was 0 passes no gradient back."""
    each, activation = reshape_view(gradients, (gradients.size,)), reshape_view(activations, (gradients.size,))
    for unit in range(len(each)):
        each[unit] *= activation[unit] > 0


@rule
def add_scaled(total: Vector, part: Vector, times: Any) -> None:
    for index in range(len(total)):
        total[index] += total.dtype.type(times) * part[index]


@rule
def copy(source: Vector, other: Vector) -> None:
    for index in range(len(other)):
        other[index] = source[index]


@rule
def clear(array: Vector) -> None:
    each = reshape_view(array, (array.size,))
    for index in range(len(each)):
        each[index] = 0
