"""The decorators that turn Python into machine code.

Counting references to the arrays inside tuples makes a loop 25 times slower, so it is off. The price is that
compiled code cannot allocate, assign slices or raise with a message: its caller makes the arrays and validates them.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

from rlsim.numerics.cache import cache_root, fingerprint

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


def kernel(function: Function) -> Function:
    """Compiled code that Python calls. It releases the GIL, and is cached with the rules that it closes over."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    if root := cache_root():
        parts = [function, *(cell.cell_contents for cell in function.__closure__ or ())]
        folder = fingerprint((part.__module__ for part in parts if callable(part)), str(numba.config.BOUNDSCHECK))
        # numba reads this setting when caching is enabled; other libraries keep their own folder.
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(root / folder)
        try:
            compiled.enable_caching()
        finally:
            numba.config.CACHE_DIR = usual
    return cast(Function, compiled)
