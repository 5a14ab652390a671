"""Telling the compiler which way a branch goes, so that it keeps its registers for the usual path."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable


def rarely(condition: bool) -> bool:
    """The condition itself. Saying that it seldom holds changes no result."""
    return condition


def _generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (condition,) = arguments
    flag = condition.type
    expect = builder.module.declare_intrinsic("llvm.expect", [flag], ir.FunctionType(flag, [flag, flag]))
    return builder.call(expect, [condition, flag(False)])


type_callable(rarely)(lambda _: lambda condition: types.boolean(types.boolean))
lower_builtin(rarely, types.boolean)(_generate)
