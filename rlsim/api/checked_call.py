"""Checks of the plain arguments that the public functions share, so that a wrong one raises `InputError`."""

import inspect
from collections.abc import Callable
from functools import wraps
from numbers import Integral, Real
from os import PathLike
from typing import Any, ParamSpec, TypeVar

from rlsim.core.errors import InputError, did_you_mean

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

# What an argument must be, by its name. Worlds, policies, algorithms and lengths are checked where they are read.
_KINDS: dict[str, tuple[Any, str]] = {
    "progress": (Callable, "a function that takes the share done"),
    **dict.fromkeys(("path", "folder", "skip", "roster"), (str | PathLike, "a path")),
    "key": (str | PathLike, "a name or a path"),
    "agent": (str | PathLike | type, "a Python file or a class"),
    **dict.fromkeys(("seed", "threads", "scene", "width", "frames", "horizon"), (Integral, "a whole number")),
    **dict.fromkeys(("low", "high", "tolerance", "steps"), (Real, "a number")),
    **dict.fromkeys(("layer", "form", "against"), (str, "a name")),
}


def checked_call(function: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """Refuse a call with a missing or unknown argument, or a plain one of the wrong type."""
    signature = inspect.signature(function)
    parameters = signature.parameters
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())

    @wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Answer:
        for name in () if takes_any else sorted(keywords.keys() - parameters.keys()):
            raise InputError(f"{function.__name__} has no option {name!r}. {did_you_mean(name, parameters)}")
        try:
            given = signature.bind(*arguments, **keywords).arguments
        except TypeError as error:
            raise InputError(f"{function.__name__}: {error}. See help(rlsim.{function.__name__}).") from None
        for name in given.keys() & _KINDS:
            value, (kind, wanted) = given[name], _KINDS[name]
            if value is not parameters[name].default and (isinstance(value, bool) or not isinstance(value, kind)):
                raise InputError(f"{name}: should be {wanted}, not {value!r:.60}.")
        return function(*arguments, **keywords)

    return call
