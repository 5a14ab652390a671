"""Caches that keep a world's table alive, and so are emptied when the window turns to another kind of world."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

_clearers: list[Callable[[], None]] = []


def world_cache(maxsize: int) -> Callable[[Function], Function]:
    """`lru_cache`, for a function whose arguments or results hold a table or a picture of one."""

    def decorate(function: Function) -> Function:
        cached = lru_cache(maxsize)(function)
        _clearers.append(cached.cache_clear)
        return cast(Function, cached)

    return decorate


def clear_world_caches() -> None:
    for clear in _clearers:
        clear()
