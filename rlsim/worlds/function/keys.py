"""A function's keyword defaults as the keys of a world, each with its slider."""

import inspect
import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, get_args, get_origin

import numpy as np
from pydantic import Field, PlainSerializer, WrapValidator

from rlsim.core.errors import InputError
from rlsim.core.model import Knob

Result = TypeVar("Result")


class Slider(NamedTuple):
    """Gives a key its label and its limits, as in `p: Annotated[float, Slider("Chance of heads", 0, 1)] = 0.4`."""

    title: str
    low: float
    high: float
    description: str = ""
    folded: bool = False  # it is under "More"


def key_fields(transitions: Callable[..., Any]) -> dict[str, Any]:
    """A type and a default for each keyword default that is a number, a truth value or a text, or is `Annotated`."""
    try:
        signature = inspect.signature(transitions)
        state_and_action = signature.bind("state", "action").arguments
    except (TypeError, ValueError):
        raise InputError(
            "transitions: should take a state and an action, and have a default for every other parameter."
        ) from None
    with suppress(NameError):  # a name that is imported only for type checking
        signature = inspect.signature(transitions, eval_str=True)
    found = {}
    for name, parameter in signature.parameters.items():
        if name not in state_and_action and parameter.default is not parameter.empty:
            default = parameter.default.item() if isinstance(parameter.default, np.generic) else parameter.default
            if kind := _key_type(name, parameter.annotation, default):
                found[name] = kind, default
    return found


def with_keys(function: Callable[..., Result], keys: Mapping[str, Any], after: int = 0) -> Callable[..., Result]:
    """The function with the keys that it names filled in. Its first `after` parameters are left to the caller."""
    named = list(inspect.signature(function).parameters)[after:]
    return partial(function, **{name: keys[name] for name in named if name in keys})


def _key_type(name: str, annotation: Any, default: Any) -> Any:
    if get_origin(annotation) is Annotated:
        kind, mark = get_args(annotation)[:2]
        if not isinstance(mark, Slider):
            return annotation
        limits = Field(ge=mark.low, le=mark.high, title=mark.title, description=mark.description or None)
        return Annotated[kind, limits, Knob(span=(mark.low, mark.high), main=not mark.folded)]
    title = Field(title=name.replace("_", " ").capitalize() if len(name) > 1 else name)
    if get_origin(annotation) is Literal:
        return Annotated[annotation, title, Knob(main=True)]
    if type(default) in (bool, str):
        return Annotated[type(default), title, Knob(main=True)]
    if type(default) not in (int, float) or not math.isfinite(default):
        return None
    if isinstance(default, float) or annotation in (float, "float"):
        return Annotated[float, title, Knob(span=_span(default, 1), main=True)]
    knob = Knob(span=_span(default, 10), main=True)
    if annotation in (int, "int"):
        return Annotated[int, title, knob]
    return Annotated[int, title, knob, WrapValidator(_whole_or_not), PlainSerializer(lambda number: number)]


def _span(default: float, if_zero: float) -> tuple[float, float]:
    """A number between 0 and 1 is likely to be a probability. Any other lies in the middle of its slider."""
    if 0 < default < 1:
        return 0, 1
    return min(0, 2 * default), max(0, 2 * default) if default else if_zero


def _whole_or_not(number: Any, as_whole: Callable[[Any], int]) -> float:
    """`size=6` must stay an int, for `range`. But whoever wrote `cost=2` may well try 2.5."""
    is_fraction = isinstance(number, float) and math.isfinite(number) and not number.is_integer()
    return number if is_fraction else as_whole(number)
