"""Lets an error in an event handler reach the window's banner.

On Python 3.11, an error that C code raised, such as a division by zero, has no exception object until something
catches it. PySide 6.12 reads that object when a handler fails, and the process crashes.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any


def guard_handlers(widget_class: type) -> None:
    for name, method in list(vars(widget_class).items()):
        if name == "event" or name.endswith("Event"):
            setattr(widget_class, name, _guarded(method))


def _guarded(handler: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    @wraps(handler)
    def catching(widget: Any, event: Any) -> Any:
        try:
            return handler(widget, event)
        except Exception:  # which makes the object
            raise

    return catching
