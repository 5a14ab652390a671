"""Kernels that run as plain Python while their work is too small to be worth compiling.

Python solves a 4×3 grid in milliseconds, and compiling the solver takes seconds. The code is the same either way, and
so are the results.
"""

import time
from collections.abc import Callable
from functools import partial
from threading import Event
from typing import Any

import numpy as np

from rlsim.numerics.jit import Function, kernel

# Work is small if none of the kernel's arrays is longer than this.
_LONGEST = 20_000

# A kernel is compiled once Python has spent about as long on it as compiling takes.
_PATIENCE_SECONDS = 0.2

# Set by a process whose job is to fill the cache.
ALWAYS_COMPILE = Event()


def lazy_kernel(function: Function) -> Function:
    """A kernel that Python runs itself, until it is in the cache, meets large arrays or has been called a lot.

    Small arrays must mean little work. It must use no `vector_rule`, whose sums Python would round differently.
    """
    compiled: Any = kernel(function)
    spent = 0.0

    def choose(*arguments: Any) -> Callable[..., Any]:
        began = time.thread_time()
        can_wait = not ALWAYS_COMPILE.is_set() and spent < _PATIENCE_SECONDS and _is_small(arguments)
        if can_wait and not _is_cached(compiled, arguments):
            return partial(interpret, began)
        return type(compiled)._compile_for_args(compiled, *arguments)  # type: ignore[no-any-return]

    def interpret(began: float, *arguments: Any) -> Any:
        nonlocal spent
        with np.errstate(all="ignore"):  # as in compiled code
            result = function(*arguments)
        spent += time.thread_time() - began
        return result

    compiled._compile_for_args = choose  # numba asks this what to call, but only while it has no machine code
    return compiled  # type: ignore[no-any-return]


def _is_small(argument: Any) -> bool:
    return all(map(_is_small, argument)) if isinstance(argument, tuple) else np.size(argument) <= _LONGEST


def _is_cached(compiled: Any, arguments: tuple[Any, ...]) -> bool:
    signature = tuple(map(compiled.typeof_pyval, arguments))
    return bool(compiled._cache.holds(signature, compiled.targetctx))
