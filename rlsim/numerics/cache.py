"""Where compiled kernels are kept between launches.

numba notices a change only in a kernel's own file, and ignores its flags. So each kernel's folder is named after
those flags and every source file that it can reach.
"""

import hashlib
import os
import re
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache, _CacheLocator
from numba.core.runtime import rtsys
from platformdirs import user_cache_path

_ROOT = Path(__file__).parent.parent.parent
_IMPORT = re.compile(rb"^from (rlsim[\w.]*) import", re.MULTILINE)

# Each is asked to put a missing kernel in the cache, given its function and signature, before this process compiles it.
COMPILERS: list[Callable[[Callable[..., Any], Any], None]] = []


@cache
def cache_root() -> Path | None:
    """The per-user folder, or `RLSIM_CACHE`. None where it cannot be written: kernels then compile on each launch."""
    root = Path(os.environ.get("RLSIM_CACHE") or user_cache_path("rlsim", appauthor=False)) / "kernels"
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError:
        return None
    return root


class _Locator(_CacheLocator):  # type: ignore[misc]
    """numba's own go by a function's file name, which in a packaged app is relative to wherever that was started."""

    def __init__(self, function: Callable[..., Any]) -> None:
        rules = [cell.cell_contents for cell in function.__closure__ or () if callable(cell.cell_contents)]
        flags = f"{numba.config.BOUNDSCHECK} {[rule.__name__ for rule in rules]}"
        self._sources = fingerprint((part.__module__ for part in (function, *rules)), flags)
        self._py_file, self._line = function.__code__.co_filename, function.__code__.co_firstlineno

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "_Locator":
        return cls(function)

    def get_cache_path(self) -> str:
        return f"{cache_root()}{os.sep}{self._sources}"

    def get_source_stamp(self) -> str:
        return self._sources

    def get_disambiguator(self) -> str:
        return str(self._line)


class _Files(CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba's own, but a damaged file or a full disk only costs a compile, and loading does not first import the whole
    compiler, which would take a third of a second."""

    _impl_class = _Files

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        found = self._load(signature, context)
        for compile_elsewhere in () if found else COMPILERS:
            compile_elsewhere(self._py_func, signature)
            found = self._load(signature, context)
        return found

    def _load(self, signature: Any, context: Any) -> Any:
        try:
            return self._load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


def cache_for(function: Callable[..., Any]) -> Any:
    """The cache for a kernel and the rules that it closes over, or None where there can be none."""
    return _Cache(function) if cache_root() else None


def fingerprint(modules: Iterable[str], flags: str) -> str:
    """A hash of some flags, some modules, and all of rlsim that those import."""
    reached, waiting = set(), list(modules)
    while waiting:
        if (module := waiting.pop()) not in reached:
            reached.add(module)
            waiting += _read(module)[1]
    return hashlib.sha256(b"".join(_read(module)[0] for module in sorted(reached)) + flags.encode()).hexdigest()[:16]


@cache
def _read(module: str) -> tuple[bytes, list[str]]:
    path = _ROOT.joinpath(*module.split(".")).with_suffix(".py")
    source = path.read_bytes() if path.is_file() else b""
    return hashlib.sha256(source).digest(), [name.decode() for name in _IMPORT.findall(source)]
