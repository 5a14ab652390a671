import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlsim.core.errors import InputError
from rlsim.optimization.formulas.latex import quick_to_typeset, to_latex
from rlsim.optimization.formulas.parser import FUNCTIONS, parse_formula
from rlsim.optimization.landscapes.loss import LandscapeLoss
from rlsim.optimization.landscapes.model import Landscape


def at(formula, x, y):
    return LandscapeLoss.of(Landscape(formula=formula)).at((x, y))


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("x^2 + 10*y^2", 94),
        ("x**2 + 10*y**2", 94),
        ("x² + 10×y² − 4", 90),
        ("-x^2", -4),
        ("x^y^2", 512),
        ("x^-2", 0.25),
        ("y - x - 1", 0),
        ("12 / x / y", 2),
        ("(-x)^3", -8),
        ("1.5e1 + .5", 15.5),
        ("cos(π*x) + ln(e)", 2),
        (" min(x, y) +\nmax(x, y)^2", 11),
        ("y", 3),
    ],
)
def test_a_formula_has_its_value_at_2_3(formula, value):
    assert at(formula, 2, 3)[0] == pytest.approx(value)


@pytest.mark.parametrize("name", sorted(set(FUNCTIONS) - {"min", "max", "abs", "ln"}))
def test_functions_agree_with_the_standard_library(name):
    assert at(f"{name}(x)", 0.3, 0)[0] == pytest.approx(getattr(math, name)(0.3))


@pytest.mark.parametrize(
    "formula",
    [
        *(f"{name}(x*y + x/5)" for name in sorted(set(FUNCTIONS) - {"min", "max"})),
        *(
            "min(x, y^2)",
            "max(x, y^2)",
            "min(y^2, x)",
            "abs(x - 1)",
            "x^y",
            "2^x",
            "x^2.5",
            "y^-3",
            "x/y",
            "-(x - y)^5",
        ),
    ],
)
def test_gradients_agree_with_finite_differences(formula):
    x, y, h = 0.4, 0.7, 1e-6
    by_x = (at(formula, x + h, y)[0] - at(formula, x - h, y)[0]) / (2 * h)
    by_y = (at(formula, x, y + h)[0] - at(formula, x, y - h)[0]) / (2 * h)
    assert at(formula, x, y)[1] == pytest.approx([by_x, by_y], rel=1e-7, abs=1e-8)


@pytest.mark.parametrize("formula", ["sqrt(x^2 + y^2)", "abs(x) + abs(y)", "x^0 + y^2.5", "x^2 * y^2", "7"])
def test_the_gradient_at_a_flat_point_or_a_tip_is_zero(formula):
    assert at(formula, 0, 0)[1].tolist() == [0, 0]


@pytest.mark.parametrize("formula", ["log(x)", "sqrt(x)", "x^0.5", "max(1, log(x))", "min(log(x), 1)", "asin(2*x)"])
def test_an_undefined_point_has_no_value(formula):
    assert np.isnan(at(formula, -1, 0)[0])


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("x + z", "position 5: 'z' is not x, y"),
        ("x^2 + sinn(y)", "position 7: .* Did you mean 'sin'"),
        ("x^2 + xy", r"position 7: .* Write x\*y"),
        ("10x", r"position 3: put a sign such as \*"),
        ("x(y)", "position 2: put a sign"),
        ("x^2 + * y", "position 7: .* missing"),
        ("x^2 +", "position 6: .* missing"),
        ("", "position 1: .* missing"),
        ("(x + y", "position 1: this bracket is never closed"),
        ("x + y)", "position 6: this bracket was never opened"),
        ("sin x", "position 1: sin needs brackets"),
        ("sin(x, y)", r"position 1: write sin\(a\)"),
        ("1 + min(x)", r"position 5: write min\(a, b\)"),
        ("1,5*x", "position 1: .* Decimals take a point"),
        ("sin(*x)", "position 5: this is not arithmetic"),
        ("x % 2", "position 3: '%' cannot be used"),
        ("x.real", "position 2: '.' cannot be used"),
        ("__import__('os')", "position 1: '__import__' is not x, y"),
        ("[x for x in y]", "position 1: '\\[' cannot be used"),
        ("x if y else 1", "position 3: 'if' is not"),
        ("x + 1/0", "position 5: .* undefined or too large"),
        ("x^9^9", "position 3: this power is too large"),
        ("9^9^9^9", "position 5: this power is too large"),
        ("x + " + "9" * 400, "position 5: .* too large"),
        ("(" * 400 + "x" + ")" * 400, "position 101: brackets can be nested at most 100"),
        ("-" * 900 + "x", "at most 100 deep"),
        ("x^" * 450 + "x", "at most 100 deep"),
        ("x+" * 5000, "at most 1,000 characters"),
    ],
    ids=lambda text: text[:16],
)
def test_a_refusal_names_the_position(formula, message):
    with pytest.raises(InputError, match=message):
        parse_formula(formula)


_PIECES = [*"xy+-*/^(),.e0 129²π#'[", "**", "sin(", "min(", "sqrt(", "pi", "1e308", "lambda", "\0", "é"]


@given(st.lists(st.lists(st.sampled_from(_PIECES), max_size=7).map("".join), min_size=30, max_size=30))
def test_any_text_gives_a_formula_or_a_refusal(texts):
    for text in texts:
        try:
            found = to_latex(parse_formula(text).tree)
        except InputError as error:
            found = str(error).partition("position ")[2]
        assert found


@pytest.mark.parametrize(
    ("formula", "typeset"),
    [
        ("(x^2 + 10*y^2)/2", r"\frac{x^{2} + 10\,y^{2}}{2}"),
        ("x - (y - 1)", r"x - \left(y - 1\right)"),
        ("(x^2)^3", r"\left(x^{2}\right)^{3}"),
        ("x*2", r"x \cdot 2"),
        ("x - -y*x", r"x - \left({-}y\,x\right)"),
        ("sqrt(abs(x)) * atan(pi)", r"\sqrt{\left|x\right|}\,\arctan\left(\pi \right)"),
    ],
)
def test_typesetting_keeps_the_meaning(formula, typeset):
    assert to_latex(parse_formula(formula).tree) == typeset


def test_deep_nesting_is_kept_from_the_typesetter():
    assert quick_to_typeset(
        to_latex(parse_formula("(1.5 - x + x*y)^2 + (2.25 - x + x*y^2)^2 + (2.625 - x + x*y^3)^2").tree)
    )
    for deep in ("sin(" * 9 + "x" + ")" * 9, "x^" * 10 + "x", "1/(1 + " * 8 + "x" + ")" * 8):
        assert not quick_to_typeset(to_latex(parse_formula(deep).tree))
