"""Choosing among rules: by a number while a kernel runs, or by the class of an argument as it is compiled."""

from collections.abc import Callable
from typing import Any

from numba.extending import overload

from rlsim.numerics.jit import RULE_OPTIONS, rule


def one_of(first: Callable[..., Any], *others: Callable[..., Any]) -> Callable[..., Any]:
    """A rule of a number and a tuple of arguments, which calls the rule with that number, counted from 0."""
    if not others:
        return rule(lambda number, arguments: first(*arguments))
    rest = one_of(*others)
    return rule(lambda number, arguments: first(*arguments) if number == 0 else rest(number - 1, arguments))


def by_class(rules: dict[type, Callable[..., Any]]) -> Callable[..., Any]:
    """A rule that calls the one for the class of its first argument, a named tuple. Only that one is compiled."""
    cases = tuple(rules.items())  # the fingerprint of a kernel looks into tuples

    def dispatch(first: Any, *others: Any) -> Any:
        return dict(cases)[type(first)](first, *others)

    options = RULE_OPTIONS | {"forceinline": True}
    overload(dispatch, jit_options=options, strict=False)(lambda first, *others: rules[first.instance_class])
    return dispatch
