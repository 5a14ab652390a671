"""Where compiled kernels are kept between launches: one file for each, named after its fingerprint."""

import hashlib
import os
import pickle
import re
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

from rlsim.core.compiling import announce_compiled, announce_compiling
from rlsim.numerics.fingerprint import fingerprint

_CHECKSUM_BYTES = hashlib.sha256().digest_size

# The packaged app holds its kernels here, compiled already. Other installations have no such folder.
SHIPPED = Path(__file__).parent.parent / "kernels"

# Each is asked to put a missing kernel in the cache, given its function and signature, before this process compiles it.
COMPILERS: list[Callable[[Callable[..., Any], Any], None]] = []


@cache
def cache_root() -> Path | None:
    """The per-user folder, or `RLSIM_CACHE`. None where it cannot be written: any kernel that is not shipped then
    compiles on each launch."""
    root = Path(os.environ.get("RLSIM_CACHE") or user_cache_path("rlsim", appauthor=False)) / "kernels"
    try:
        root.mkdir(parents=True, exist_ok=True)
        (probe := root / f"probe-{os.getpid()}").touch()
        probe.unlink()
    except OSError:
        return None
    return root


class KernelCache(NullCache):  # type: ignore[misc]
    """Takes the place of numba's cache. Each file begins with a checksum, because damaged machine code would crash the
    process. A damaged file or a full disk therefore only costs a compile."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._folder = function, cache_root() or SHIPPED

    def holds(self, signature: Any, context: Any) -> bool:
        path = self._path(signature, context.codegen())
        return (SHIPPED / path.name).exists() or path.exists()

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # numba's own cache imports the whole compiler here, which takes a third of a second
        path = self._path(signature, context.codegen())
        with suppress(OSError):
            os.utime(path)  # by this date, a build of the packaged app knows which kernels are still in use
        payload = _read_checked(SHIPPED / path.name) or _read_checked(path) or self._ask_for(signature, path)
        return CompileResult._rebuild(context, *pickle.loads(payload)) if payload else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        announce_compiled()
        if cache_root() and not compiled.library.has_dynamic_globals:  # those are addresses in this process alone
            payload = dumps(compiled._reduce())
            with suppress(OSError):  # a half-written file fails its checksum, so this need not be atomic
                self._path(signature, compiled.codegen).write_bytes(hashlib.sha256(payload).digest() + payload)

    def _ask_for(self, signature: Any, path: Path) -> bytes | None:
        announce_compiling(self._function.__module__)
        for compile_elsewhere in COMPILERS if cache_root() else ():
            compile_elsewhere(self._function, signature)
            if payload := _read_checked(path):
                announce_compiled()
                return payload
        return None

    def _path(self, signature: Any, codegen: Any) -> Path:
        arguments = getattr(signature, "args", signature)
        name = self._function.__name__.strip("<>")
        system, *processor = codegen.magic_tuple()
        target = re.sub(r"(?<=darwin)[\d.]+", "", system), *processor  # a Mac's kernels outlast its system's version
        return self._folder / f"{name}-{fingerprint(self._function, arguments, target)}.nbc"


def _read_checked(path: Path) -> bytes | None:
    try:
        data = path.read_bytes()
    except OSError:
        return None
    checksum, payload = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
    return payload if hashlib.sha256(payload).digest() == checksum else None
