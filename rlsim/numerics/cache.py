"""Where compiled kernels are kept between launches.

numba notices a change only in a kernel's own file, and ignores its flags. So each kernel's folder is named after
those flags and every source file that it can reach.
"""

import hashlib
import os
import re
import tempfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

_ROOT = Path(__file__).parent.parent.parent
_IMPORT = re.compile(rb"^from (rlsim[\w.]*) import", re.MULTILINE)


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
