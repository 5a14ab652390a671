"""A formula as LaTeX, made from its checked tree and never from the typed text."""

import ast
import re

from rlsim.core.explanation import with_powers_of_ten

_SUM, _SIGNED, _PRODUCT, _POWER, _ATOM = range(5)  # how tightly each kind of expression binds
_NAMES = {"pi": r"\pi "}
_CALLS = {"sqrt": r"\sqrt{%s}", "abs": r"\left|%s\right|"}
_FULL_NAMES = {"asin": "arcsin", "acos": "arccos", "atan": "arctan"}
_MAX_EFFORT = 700  # about a tenth of a second


def quick_to_typeset(text: str) -> bool:
    """The typesetter's work doubles with each level of nesting, so a dozen levels would take it many seconds."""
    depth = effort = 0
    for token in re.findall(r"\\[a-z]+|\S", text):
        depth += (token in ("{", r"\left")) - (token in ("}", r"\right"))
        effort += 2**depth
    return effort <= _MAX_EFFORT


def to_latex(tree: ast.expr, at_least: int = _SUM) -> str:
    """`tree` typeset, in brackets if it binds less tightly than `at_least`."""
    text, binding = _typeset(tree)
    return text if binding >= at_least else rf"\left({text}\right)"


def _typeset(node: ast.expr) -> tuple[str, int]:
    match node:
        case ast.BinOp(left=left, op=ast.Add() | ast.Sub() as sign, right=right):
            return f"{to_latex(left)} {'+' if isinstance(sign, ast.Add) else '-'} {_later(right)}", _SUM
        case ast.BinOp(left=left, op=ast.Mult(), right=right):
            second = _later(right)
            times = r" \cdot " if re.match(r"[{\d]*\d|\\frac", second) else r"\,"
            return to_latex(left, _SIGNED) + times + second, _binding_of_first(left)
        case ast.BinOp(left=left, op=ast.Div(), right=right):
            return rf"\frac{{{to_latex(left)}}}{{{to_latex(right)}}}", _POWER
        case ast.BinOp(left=left, right=right):
            base = to_latex(left, _ATOM)
            return f"{{{base}}}^{{{to_latex(right)}}}" if base[0].isdigit() else f"{base}^{{{to_latex(right)}}}", _POWER
        case ast.UnaryOp(op=sign, operand=operand):
            return f"{{{'-' if isinstance(sign, ast.USub) else '+'}}}{_later(operand)}", _SIGNED
        case ast.Call(func=ast.Name(id=name), args=operands):
            form = _CALLS.get(name, rf"\{_FULL_NAMES.get(name, name)}\left(%s\right)")
            return form % ", ".join(map(to_latex, operands)), _POWER
        case ast.Constant(value=value):
            text = with_powers_of_ten(f"{value!r}".removesuffix(".0"))
            return text, _PRODUCT if "times" in text else _ATOM
    name = ast.unparse(node)
    return _NAMES.get(name, name), _ATOM


def _later(operand: ast.expr) -> str:
    """An operand that follows a sign, where a sum or a second sign needs brackets."""
    return to_latex(operand, _PRODUCT)


def _binding_of_first(factor: ast.expr) -> int:
    """A product that begins with a sign binds as the sign does."""
    while isinstance(factor, ast.BinOp) and isinstance(factor.op, ast.Mult):
        factor = factor.left
    return _SIGNED if isinstance(factor, ast.UnaryOp) else _PRODUCT
