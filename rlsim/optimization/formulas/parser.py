"""Parses a typed formula in x and y into a tape of arithmetic instructions. The text is never run as code."""

import ast
import math
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NoReturn

import numpy as np

from rlsim.core.errors import InputError, did_you_mean
from rlsim.optimization.formulas.autodiff import AutodiffTape, Opcode, X, Y, apply_opcode

MAX_LENGTH = 1000
MAX_DEPTH = 100
MAX_POWER = 1000

VARIABLES = {"x": X, "y": Y}
CONSTANTS = {"pi": math.pi, "e": math.e}
FUNCTIONS = {each.name.lower(): each for each in Opcode if each >= Opcode.MIN and each != Opcode.NEGATE}
FUNCTIONS["ln"] = Opcode.LOG

_OPERATORS: dict[type[ast.operator], Opcode] = {
    ast.Add: Opcode.ADD,
    ast.Sub: Opcode.SUBTRACT,
    ast.Mult: Opcode.MULTIPLY,
    ast.Div: Opcode.DIVIDE,
    ast.Pow: Opcode.POWER,
}
# What formulas look like when pasted from a slide.
_SPELLINGS = {"^": "**", "²": "**2", "³": "**3", "−": "-", "×": "*", "·": "*", "π": "pi"}
_TOKEN = re.compile(
    r"(?P<number>(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)|(?P<name>[A-Za-z_]\w*|π)|(?P<sign>\*\*|[-+*/^(),²³−×·])|\S", re.ASCII
)


@dataclass(frozen=True, eq=False)
class ParsedFormula:
    tree: ast.expr  # holds only numbers, known names, arithmetic and calls of `FUNCTIONS`
    tape: AutodiffTape


@lru_cache(maxsize=64)
def parse_formula(text: str) -> ParsedFormula:
    """The formula, or an `InputError` with the position, counted from 1, of what is wrong."""
    if len(text) > MAX_LENGTH:
        _refuse(MAX_LENGTH, f"a formula can have at most {MAX_LENGTH:,} characters.")
    source, places = _as_python(re.sub(r"\s", " ", text))
    try:
        tree = ast.parse(source, mode="eval").body
    except SyntaxError as error:
        place = places[min((error.offset or len(places)) - 1, len(places) - 1)]
        _refuse(place, "a number, x or y is missing here, or there is a sign too many.")
    return ParsedFormula(tree, _TapeBuilder(places).record(tree))


def _refuse(place: int, reason: str) -> NoReturn:
    raise InputError(f"position {place + 1}: {reason}")


def _as_python(text: str) -> tuple[str, list[int]]:
    """The text in Python's spelling, and where each of those characters was typed. Only known words get through."""
    source, places = "", []
    opened: list[int] = []
    after_value = False
    for token in _TOKEN.finditer(text):
        word, place = _SPELLINGS.get(token[0], token[0]), token.start()
        _check_word(token, word)
        if after_value and (token.lastgroup != "sign" or word == "("):
            _refuse(place, f"put a sign such as * before {token[0]!r:.30}.")
        after_value = bool(token["number"]) or word in (*VARIABLES, *CONSTANTS, ")", "**2", "**3")
        _track_brackets(opened, word, place)
        source += f"{word} "
        places += [place] * (len(word) + 1)
    if opened:
        _refuse(opened[-1], "this bracket is never closed.")
    return source, [*places, len(text)]


def _check_word(token: re.Match[str], word: str) -> None:
    known = [*VARIABLES, *CONSTANTS, *FUNCTIONS]
    if token.lastgroup is None:
        _refuse(token.start(), f"{word!r} cannot be used. Write arithmetic with + - * / ^ and round brackets.")
    if token["name"] and word not in known:
        hint = f"Write {'*'.join(word):.30}." if set(word) <= set(VARIABLES) else did_you_mean(word, known)
        _refuse(token.start(), f"{word!r:.30} is not x, y or a known function. {hint}")
    if word in FUNCTIONS and not token.string[token.end() :].lstrip().startswith("("):
        _refuse(token.start(), f"{word} needs brackets, as in {word}(x).")


def _track_brackets(opened: list[int], word: str, place: int) -> None:
    if word == "(":
        opened.append(place)
    elif word == ")" and not opened:
        _refuse(place, "this bracket was never opened.")
    elif word == ")":
        opened.pop()
    if len(opened) > MAX_DEPTH:
        _refuse(place, f"brackets can be nested at most {MAX_DEPTH} deep.")


class _TapeBuilder:
    """Turns a tree into a tape, working out at once the parts that hold neither x nor y."""

    def __init__(self, places: list[int]) -> None:
        self._places = places
        self._constants: list[float | None] = [None, None]  # by register; None for one that varies
        self._instructions: list[tuple[int, int, int, int]] = []

    def record(self, tree: ast.expr) -> AutodiffTape:
        result = self._register_of(tree, 0)
        registers = np.zeros((len(self._constants), 3))
        registers[:, 0] = [constant or 0 for constant in self._constants]
        registers[X, 1] = registers[Y, 2] = 1
        return AutodiffTape(np.array(self._instructions, np.int64).reshape(-1, 4), registers, result)

    def _register_of(self, node: ast.expr, depth: int) -> int:
        place = self._places[node.col_offset]
        if depth > MAX_DEPTH:
            _refuse(place, f"operations can be nested or chained at most {MAX_DEPTH} deep.")
        match node:
            case ast.Constant(value=int() | float() as value):
                return self._constant(float(str(value)), place)  # through text, a huge integer is ∞ and no error
            case ast.Name(id=name):
                return VARIABLES[name] if name in VARIABLES else self._constant(CONSTANTS[name], place)
            case ast.UnaryOp(op=ast.UAdd(), operand=operand):
                return self._register_of(operand, depth + 1)
        operation, operands = _operation_of(node, place)
        registers = [self._register_of(operand, depth + 1) for operand in operands]
        if operation == Opcode.POWER:
            operation = self._power(registers[1], self._places[operands[1].col_offset])
        return self._apply(operation, registers[0], registers[-1], place)

    def _power(self, register: int, place: int) -> Opcode:
        exponent = self._constants[register]
        if exponent is not None and abs(exponent) > MAX_POWER:
            _refuse(place, f"this power is too large; the most is {MAX_POWER:,}.")
        return Opcode.WHOLE_POWER if exponent and exponent > 0 and exponent.is_integer() else Opcode.POWER

    def _apply(self, operation: Opcode, first: int, second: int, place: int) -> int:
        a, b = self._constants[first], self._constants[second]
        if a is not None and b is not None:
            with np.errstate(all="ignore"):
                return self._constant(float(apply_opcode(operation, np.float64(a), np.float64(b))[0]), place)
        self._instructions.append((operation, first, second, len(self._constants)))
        self._constants.append(None)
        return len(self._constants) - 1

    def _constant(self, value: float, place: int) -> int:
        if not math.isfinite(value):
            _refuse(place, "the number that this part gives is undefined or too large.")
        self._constants.append(value)
        return len(self._constants) - 1


def _operation_of(node: ast.expr, place: int) -> tuple[Opcode, list[ast.expr]]:
    match node:
        case ast.BinOp(left=left, op=operator, right=right):
            return _OPERATORS[type(operator)], [left, right]
        case ast.UnaryOp(operand=operand):
            return Opcode.NEGATE, [operand]
        case ast.Call(func=ast.Name(id=name), args=operands, keywords=[]):
            takes_two = FUNCTIONS[name] in (Opcode.MIN, Opcode.MAX)
            if len(operands) != 1 + takes_two:
                _refuse(place, f"write {name}(a, b)." if takes_two else f"write {name}(a), with one argument.")
            return FUNCTIONS[name], operands
    _refuse(place, "this is not arithmetic. Decimals take a point, and commas belong only in min and max.")
