"""Lets an error in any method that Qt calls, such as an event handler, reach the window's banner.

On Python 3.11, an error that C code raised, such as a division by zero, has no exception object until something
catches it. PySide 6.12 reads that object when such a method fails, and the process crashes. Slots are not affected.
"""

from collections.abc import Callable
from functools import cache, wraps
from inspect import isfunction
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtGui import QIconEngine, QUndoCommand

_HANDLERS = "Event", "paint", "boundingRect"  # a library's other overrides may be slots, whose arguments Qt counts


@cache
def guard_event_handlers() -> None:
    """Wrap the handlers of every Qt class written in Python, including classes that are defined later."""
    for base in QObject, QUndoCommand, QIconEngine:
        base.__init_subclass__ = classmethod(_guard)  # type: ignore[method-assign, assignment]
        for kind in _descendants(base):
            _guard(kind)


def _descendants(kind: type) -> set[type]:
    children: list[type] = kind.__subclasses__()
    return set(children).union(*map(_descendants, children))


def _guard(kind: type) -> None:
    from_qt = [base for base in kind.__mro__ if base.__module__.startswith("PySide6.")]
    for name, method in list(vars(kind).items()) if kind not in from_qt else ():
        wanted = name.endswith(_HANDLERS) or (kind.__module__.startswith("rlsim.") and not name.startswith("_"))
        if wanted and isfunction(method) and any(name in vars(base) for base in from_qt):
            setattr(kind, name, _guarded(method))


def _guarded(handler: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(handler)
    def catching(*arguments: Any, **keys: Any) -> Any:
        try:
            return handler(*arguments, **keys)
        except Exception:  # catching the error creates its exception object
            raise

    return catching
