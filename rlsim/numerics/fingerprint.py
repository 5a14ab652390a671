"""A hash of everything that goes into a compiled kernel, so that the cache can never serve stale machine code.

numba's own cache looks only at the kernel's file. This follows the kernel's bytecode to every rule and constant that
it uses, in whichever file that is defined. Comments and line numbers are left out, so editing them compiles nothing.
"""

import hashlib
import sys
from collections.abc import Callable, Iterator
from enum import Enum, EnumMeta
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

_LIBRARIES = {"numba", "numpy", "llvmlite", *sys.stdlib_module_names}  # their versions stand for their code
# These change the machine code, and no bytecode leads to them.
_CODE_GENERATORS = "jit.py", "compilers.py", "nested_arrays.py"


def fingerprint(kernel: Callable[..., Any], signature: Any, processor: object) -> str:
    """`signature` holds numba's types of the arguments, and `processor` names the machine that the code is for."""
    parts = [_compiler(), processor, *_describe(tuple(signature), set()), *_describe(kernel, set())]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


@cache
def _compiler() -> object:
    sources = hashlib.sha256(b"".join(Path(__file__).with_name(name).read_bytes() for name in _CODE_GENERATORS))
    settings = numba.config.BOUNDSCHECK, int(numba.config.OPT), numba.config.DEBUGINFO_DEFAULT
    return sys.implementation.cache_tag, numba.__version__, np.__version__, settings, sources.hexdigest()


def _describe(value: Any, seen: set[int]) -> Iterator[object]:
    """Plain data that differs whenever the compiler would treat `value` differently."""
    value = getattr(value, "py_func", None) or getattr(value, "_defn", value)  # another kernel, or an intrinsic
    if isinstance(value, FunctionType):
        yield value.__module__, value.__qualname__
        if id(value) not in seen and not _is_library(value.__module__):
            seen.add(id(value))
            closure = tuple(cell.cell_contents for cell in value.__closure__ or ())
            yield vars(value).get("compiler_options")
            yield from _describe((closure, value.__defaults__), seen)
            yield from _describe_code(value.__code__, value, seen)
    elif isinstance(value, tuple | numba.types.BaseTuple):
        yield len(value), *_describe(getattr(value, "instance_class", type(value)), seen)
        for part in value:
            yield from _describe(part, seen)
    elif isinstance(value, type):
        members = list(value) if isinstance(value, EnumMeta) else getattr(value, "_fields", None)
        yield value.__module__, value.__qualname__, members, getattr(value, "_field_defaults", None)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
    elif isinstance(value, frozenset):
        yield sorted(map(repr, value))
    elif isinstance(value, int | float | complex | str | bytes | Enum | np.generic | np.dtype | numba.types.Type):
        yield repr(value)
    else:
        yield type(value).__qualname__, getattr(value, "__name__", None)


def _describe_code(code: CodeType, function: FunctionType, seen: set[int]) -> Iterator[object]:
    yield code.co_code, code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _describe_code(constant, function, seen)
        else:
            yield from _describe(None if constant == function.__doc__ else constant, seen)
    namespaces = [function.__globals__]
    for namespace in namespaces:  # grows, since a rule may be called as `module.rule`
        for value in (namespace[name] for name in code.co_names if name in namespace):
            yield from _describe(value, seen)
            is_own_module = isinstance(value, ModuleType) and not _is_library(value.__name__)
            if is_own_module and all(vars(value) is not other for other in namespaces):
                namespaces.append(vars(value))


def _is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES
