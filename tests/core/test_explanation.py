import math

import pytest

from rlsim.core.explanation import Equation, Term, TermRole, format_number

EQUATION = Equation(
    Term("V", 0.4, TermRole.UPDATED),
    "$old + $alpha * [$reward - $old]",
    {"old": Term("V", -0.2, TermRole.UPDATED), "alpha": Term(r"\alpha", 0.5), "reward": Term("R", 1, TermRole.SOURCE)},
)


def test_one_template_gives_the_symbols_and_the_numbers():
    assert EQUATION.symbols({}) == r"V \leftarrow V + \alpha\,[R - V]"
    assert EQUATION.arithmetic() == "−0.2 + 0.5 × [1 − (−0.2)]"
    assert EQUATION.numbers({TermRole.SOURCE: "red"}) == r"{0.4} = {-0.2} + {0.5} \times [{\color{red} {1}} - ({-0.2})]"


def test_a_result_can_be_held_back():
    assert "0.4" not in EQUATION.numbers({}, hide_result=True)


@pytest.mark.parametrize(
    ("value", "text"),
    [(100, "100"), (-0.0, "0"), (-1.23456, "−1.235"), (0.000123456, "0.000123"), (-math.inf, "−∞"), (2e30, "2e+30")],
)
def test_numbers_for_people(value, text):
    assert format_number(value) == text


@pytest.mark.parametrize("sweep", [0, 9])
def test_a_rule_for_any_index_is_the_same_in_every_sweep(sweep):
    equation = Equation(Term(f"V_{{{sweep + 1}}}", 1), "$old", {"old": Term(f"V_{{{sweep}}}", 1)})
    assert equation.symbols_for_any_index({}) == r"V_{i+1} \leftarrow V_{i}"
