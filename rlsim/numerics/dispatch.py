"""Choosing among rules while a kernel runs, so that one compiled kernel serves all of them."""

from collections.abc import Callable
from typing import Any

from rlsim.numerics.jit import rule


def one_of(first: Callable[..., Any], *others: Callable[..., Any]) -> Callable[..., Any]:
    """A rule of a number and a tuple of arguments, which calls the rule with that number, counted from 0."""
    if not others:
        return rule(lambda number, arguments: first(*arguments))
    rest = one_of(*others)
    return rule(lambda number, arguments: first(*arguments) if number == 0 else rest(number - 1, arguments))
