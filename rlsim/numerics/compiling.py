"""The decorators that turn Python into machine code.

Counting references to the arrays inside tuples makes a loop 25 times slower, so it is off. The price is that
compiled code cannot allocate, assign slices or raise with a message: its caller makes the arrays and validates them.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.compiler import Compiler
from numba.extending import register_jitable

from rlsim.numerics.cache import cache_for

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy"}

# `array[at(i)]` skips the check for a negative index.
at = cast(Callable[[Any], int], np.uint64)


def rule(function: Function) -> Function:
    """A piece of a kernel. It is compiled into each kernel that calls it, and stays plain Python outside them."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def vector_rule(function: Function) -> Function:
    """A rule whose sums may be reordered and fused, so that its loops use the processor's vector units."""
    return cast(Function, register_jitable(fastmath={"reassoc", "contract", "nsz"}, **_OPTIONS)(function))


def unaliased(function: Function) -> Function:
    """Promises that no array which this kernel writes to shares memory with another of its arguments. What it has just
    stored then need not be read back."""
    vars(function)["unaliased"] = True
    return function


class _Compiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        self.state.flags.noalias = "unaliased" in vars(self.state.func_id.func)
        return super().define_pipelines()


def kernel(function: Function) -> Function:
    """Compiled code that Python calls. It releases the GIL, and is cached with the rules that it closes over."""
    compiled = numba.njit(nogil=True, pipeline_class=_Compiler, **_OPTIONS)(function)
    if cache := cache_for(function):
        compiled._cache = cache
    return cast(Function, compiled)
