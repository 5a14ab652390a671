"""Where compiled kernels are kept between launches: one file for each, named after its fingerprint."""

import hashlib
import os
import pickle
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from rlsim.numerics.fingerprint import fingerprint

_CHECKSUM_BYTES = hashlib.sha256().digest_size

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


class KernelCache(NullCache):  # type: ignore[misc]
    """Takes the place of numba's cache. Each file begins with a checksum, because damaged machine code would crash the
    process. A damaged file or a full disk therefore only costs a compile."""

    def __init__(self, function: Callable[..., Any], folder: Path) -> None:
        self._function, self._folder = function, folder

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # numba's own cache imports the whole compiler here, which takes a third of a second
        path = self._path(signature, context.codegen())
        payload = _read_checked(path)
        for compile_elsewhere in () if payload else COMPILERS:
            compile_elsewhere(self._function, signature)
            payload = _read_checked(path)
        return CompileResult._rebuild(context, *pickle.loads(payload)) if payload else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not compiled.library.has_dynamic_globals:  # such code holds addresses that are valid only in this process
            payload = dumps(compiled._reduce())
            with suppress(OSError):  # a half-written file fails its checksum, so this need not be atomic
                self._path(signature, compiled.codegen).write_bytes(hashlib.sha256(payload).digest() + payload)

    def _path(self, signature: Any, codegen: Any) -> Path:
        arguments = getattr(signature, "args", signature)
        name = self._function.__name__.strip("<>")
        return self._folder / f"{name}-{fingerprint(self._function, arguments, codegen.magic_tuple())}.nbc"


def _read_checked(path: Path) -> bytes | None:
    try:
        data = path.read_bytes()
    except OSError:
        return None
    checksum, payload = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
    return payload if hashlib.sha256(payload).digest() == checksum else None
