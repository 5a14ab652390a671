"""Keeping BLAS on the caller's thread while a network learns.

BLAS would share each small product among all the cores. That is slower even on an idle machine, and many times slower
when the window or another run is using a core, since every product then waits for it.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from threading import Lock

from threadpoolctl import ThreadpoolController

_LOCK, _LIMIT = Lock(), ExitStack()
_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so the first thread to come sets it, and the last to leave lifts it."""
    global _users
    with _LOCK:
        if _users == 0:
            _LIMIT.enter_context(_libraries().limit(limits=1))
        _users += 1
    try:
        yield
    finally:
        with _LOCK:
            _users -= 1
            if _users == 0:
                _LIMIT.close()


@cache
def _libraries() -> ThreadpoolController:
    import_module("scipy.linalg.cython_blas")  # numba calls this one, which can be found only once it is loaded
    return ThreadpoolController().select(user_api="blas")
