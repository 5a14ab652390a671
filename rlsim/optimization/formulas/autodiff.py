"""A formula as a list of instructions, which one kernel runs: so typing another formula compiles nothing.

Each register holds a value and its derivatives by x and by y. The chain rule carries these along with the values,
which makes the gradient exact (forward-mode differentiation).
"""

from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Floats, Ints
from rlsim.numerics.jit import rule

X, Y = 0, 1  # the registers of the two variables


class Opcode(IntEnum):
    ADD = auto()
    SUBTRACT = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    WHOLE_POWER = auto()  # by a constant whole number: many times faster than POWER
    POWER = auto()
    MIN = auto()
    MAX = auto()
    NEGATE = auto()
    ABS = auto()
    SQRT = auto()
    EXP = auto()
    LOG = auto()
    SIN = auto()
    COS = auto()
    TAN = auto()
    ASIN = auto()
    ACOS = auto()
    ATAN = auto()
    SINH = auto()
    COSH = auto()
    TANH = auto()


class AutodiffTape(NamedTuple):
    instructions: Ints  # rows of an operation, the registers of its two operands, and that of its result
    registers: Floats  # rows of a value and two derivatives, with the constants filled in
    result: int


@rule
def apply_opcode(operation: int, a: float, b: float) -> tuple[float, float, float]:
    """An operation's value, and its derivatives by `a` and by `b`. An operation of one operand ignores `b`."""
    if operation == Opcode.ADD:
        return a + b, 1.0, 1.0
    if operation == Opcode.SUBTRACT:
        return a - b, 1.0, -1.0
    if operation == Opcode.MULTIPLY:
        return a * b, b, a
    if operation == Opcode.DIVIDE:
        return a / b, 1 / b, -a / b / b
    if operation == Opcode.WHOLE_POWER:
        lower = a ** (int(b) - 1)
        return lower * a, b * lower, 0.0
    if operation == Opcode.POWER:
        value = np.power(a, b)
        return value, _times(np.power(a, b - 1), b), _times(np.log(a), value)
    # Where either operand is undefined, so is the smaller or larger of them.
    if operation == Opcode.MIN:
        return np.minimum(a, b), 1.0 * (a <= b), 1.0 * (a > b)
    if operation == Opcode.MAX:
        return np.maximum(a, b), 1.0 * (a >= b), 1.0 * (a < b)
    value, slope = _function(operation, a)
    return value, slope, 0.0


@rule
def _function(operation: int, a: float) -> tuple[float, float]:
    if operation == Opcode.NEGATE:
        return -a, -1.0
    if operation == Opcode.ABS:
        return abs(a), np.sign(a)
    if operation == Opcode.SQRT:
        return np.sqrt(a), 0.5 / np.sqrt(a)
    if operation == Opcode.EXP:
        return np.exp(a), np.exp(a)
    if operation == Opcode.LOG:
        return np.log(a), 1 / a
    if operation == Opcode.SIN:
        return np.sin(a), np.cos(a)
    if operation == Opcode.COS:
        return np.cos(a), -np.sin(a)
    if operation == Opcode.TAN:
        return np.tan(a), 1 / np.cos(a) ** 2
    if operation == Opcode.ASIN:
        return np.arcsin(a), 1 / np.sqrt(1 - a * a)
    if operation == Opcode.ACOS:
        return np.arccos(a), -1 / np.sqrt(1 - a * a)
    if operation == Opcode.ATAN:
        return np.arctan(a), 1 / (1 + a * a)
    if operation == Opcode.SINH:
        return np.sinh(a), np.cosh(a)
    if operation == Opcode.COSH:
        return np.cosh(a), np.sinh(a)
    return np.tanh(a), 1 - np.tanh(a) ** 2


@rule
def _times(outer: float, inner: float) -> float:
    """A product in which 0 outweighs ∞ and NaN: the tip of the cone √(x² + y²) is flat, not undefined."""
    return 0.0 if inner == 0 or outer == 0 else outer * inner


@rule
def run_tape(tape: AutodiffTape, x: float, y: float) -> tuple[float, float, float]:
    """The formula's value and gradient at a point. The tape's registers are written, so a thread needs its own."""
    instructions, registers = tape.instructions, tape.registers
    registers[X, 0], registers[Y, 0] = x, y
    for i in range(len(instructions)):
        a, b, result = instructions[i, 1], instructions[i, 2], instructions[i, 3]
        value, by_a, by_b = apply_opcode(instructions[i, 0], registers[a, 0], registers[b, 0])
        registers[result, 0] = value
        registers[result, 1] = _times(by_a, registers[a, 1]) + _times(by_b, registers[b, 1])
        registers[result, 2] = _times(by_a, registers[a, 2]) + _times(by_b, registers[b, 2])
    return registers[tape.result, 0], registers[tape.result, 1], registers[tape.result, 2]
