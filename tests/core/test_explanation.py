import math

import pytest

from rlsim.core.explanation import Equation, Role, Term, number

EQUATION = Equation(
    Term("V", 0.4, Role.UPDATED),
    "$old + $alpha * [$reward - $old]",
    {"old": Term("V", -0.2, Role.UPDATED), "alpha": Term(r"\alpha", 0.5), "reward": Term("R", 1, Role.SOURCE)},
)


def test_one_template_gives_the_symbols_and_the_numbers():
    assert EQUATION.symbols({}) == r"V \leftarrow V + \alpha\,[R - V]"
    assert EQUATION.arithmetic() == "−0.2 + 0.5 × [1 − (−0.2)]"
    assert EQUATION.numbers({Role.SOURCE: "red"}) == r"{0.4} = {-0.2} + {0.5} \times [{\color{red} {1}} - ({-0.2})]"


def test_a_result_can_be_held_back():
    assert "0.4" not in EQUATION.numbers({}, hide_result=True)


@pytest.mark.parametrize(
    ("value", "text"),
    [(100, "100"), (-0.0, "0"), (-1.23456, "−1.235"), (0.000123456, "0.000123"), (-math.inf, "−∞"), (2e30, "2e+30")],
)
def test_numbers_for_people(value, text):
    assert number(value) == text
