"""The decorators that turn Python into machine code, and a hint about branches.

Counting references to the arrays inside tuples makes a loop 25 times slower, so it is off. The price is that
compiled code cannot allocate, assign slices or raise with a message: its caller makes the arrays and validates them.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import lower_builtin, register_jitable, type_callable

from rlsim.numerics.kernel_cache import KernelCache, cache_root

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

# `array[at(i)]` skips the check for a negative index.
at = cast(Callable[[Any], int], np.uint64)


def rule(function: Function) -> Function:
    """A piece of a kernel. It is compiled into each kernel that calls it, and stays plain Python outside them."""
    return _register(function, forceinline=True)


def pasted_rule(function: Function) -> Function:
    """A rule whose body takes the place of each call. Unlike any other, it can return a tuple that holds records."""
    return _register(function, inline="always")


def vector_rule(function: Function) -> Function:
    """A rule whose sums may be reordered and fused, so that its loops use the processor's vector units."""
    return _register(function, fastmath={"reassoc", "contract", "nsz"})


class _RuleLibrary(JITCodeLibrary):  # type: ignore[misc]
    """A rule's code, kept only to be linked into its callers.

    numba would optimise it and make machine code of it, and do so again for each rule on the way up to the kernel.
    Leaving that to the kernel alone more than halves the time that compiling takes.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        # numba goes on to store a pointer in the rule's environment, so that variable alone must exist.
        variables = ir.Module()
        for variable in self._final_module.global_variables:
            if variable.name.startswith("_ZN08NumbaEnv"):
                environment = ir.GlobalVariable(variables, ir.PointerType(), variable.name)
                environment.linkage, environment.initializer = "common", ir.PointerType()(None)
        self._codegen._add_module(binding.parse_assembly(str(variables)))


class _RuleCompiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        self.state.library = _RuleLibrary(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        return super().define_pipelines()


RULE_OPTIONS = _OPTIONS | {"pipeline_class": _RuleCompiler}


def _register(function: Function, **options: Any) -> Function:
    vars(function)["compiler_options"] = list(options)  # for the fingerprint, which cannot see decorators
    return cast(Function, register_jitable(**options, **RULE_OPTIONS)(function))


def unaliased(function: Function) -> Function:
    """Promise that no array which this kernel writes to shares memory with another argument. The compiler can then keep
    a stored value in a register."""
    vars(function)["compiler_options"] = ["noalias"]
    return function


class _Compiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        self.state.flags.noalias = "noalias" in vars(self.state.func_id.func).get("compiler_options", ())
        return super().define_pipelines()


def kernel(function: Function) -> Function:
    """Compiled code that Python calls. It releases the GIL, and is cached with the rules that it calls."""
    compiled = numba.njit(nogil=True, pipeline_class=_Compiler, **_OPTIONS)(function)
    if folder := cache_root():
        compiled._cache = KernelCache(function, folder)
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
