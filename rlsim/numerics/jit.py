"""The decorators that turn Python into machine code, and a hint about branches.

Counting references to the arrays inside tuples makes a loop 25 times slower, so it is off. The price is that
compiled code cannot allocate, assign slices or raise with a message: its caller makes the arrays and validates them.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, register_jitable, type_callable

from rlsim.numerics.compilers import KernelCompiler, RuleCompiler
from rlsim.numerics.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

# `array[at(i)]` skips the check for a negative index.
at = cast(Callable[[Any], int], np.uint64)


def rule(function: Function) -> Function:
    """A piece of a kernel. It is compiled into each kernel that calls it, and stays plain Python outside them."""
    return _register(function, forceinline=True)


def vector_rule(function: Function) -> Function:
    """A rule whose sums may be reordered and fused, so that its loops use the processor's vector units."""
    return _register(function, fastmath={"reassoc", "contract", "nsz"})


RULE_OPTIONS = _OPTIONS | {"pipeline_class": RuleCompiler}


def _register(function: Function, **options: Any) -> Function:
    _note(function, *options)
    return cast(Function, register_jitable(**options, **RULE_OPTIONS)(function))


def _note(function: Callable[..., Any], *options: str) -> None:
    """For the compiler and for the fingerprint, which cannot see decorators."""
    vars(function).setdefault("compiler_options", []).extend(options)


def unaliased(function: Function) -> Function:
    """Promise that no array which this code writes to shares memory with another argument. The compiler can then keep
    a stored value in a register, and use the vector units without checking first."""
    _note(function, "noalias")
    return function


def short_loops(function: Function) -> Function:
    """Say that this kernel's inner loops mostly run a few times. Left rolled up, they compile and run faster."""
    _note(function, "short_loops")
    return function


def kernel(function: Function) -> Function:
    """Compiled code that Python calls. It releases the GIL, and is cached with the rules that it calls."""
    compiled = numba.njit(nogil=True, pipeline_class=KernelCompiler, **_OPTIONS)(function)
    compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def rarely(condition: bool) -> bool:
    """Return the condition, and tell the compiler that it seldom holds, so that it optimises the other branch."""
    return condition


def _generate_rarely(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (condition,) = arguments
    flag = condition.type
    expect = builder.module.declare_intrinsic("llvm.expect", [flag], ir.FunctionType(flag, [flag, flag]))
    return builder.call(expect, [condition, flag(False)])


type_callable(rarely)(lambda _: lambda condition: types.boolean(types.boolean))
lower_builtin(rarely, types.boolean)(_generate_rarely)
