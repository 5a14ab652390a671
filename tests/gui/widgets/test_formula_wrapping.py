from rlsim.drawing.primitives.latex import formula_size
from rlsim.drawing.theme import LIGHT
from rlsim.gui.widgets.formula_view import FormulaLine, FormulaView


def test_a_long_bellman_equation_wraps_and_stays_large(qtbot):
    rule = r"V(s) = \sum_a \pi(a \mid s) \sum_{s', r} p(s', r \mid s, a) \, [r + \gamma V(s')]"
    numbers = "4.769 = " + " + ".join([r"0.25 \times [1 + 0.9 \times 2.692]"] * 4)
    view = FormulaView()
    qtbot.addWidget(view)
    view.resize(280, 400)
    view.show_lines([FormulaLine(rule, 21), FormulaLine(numbers, 21)], LIGHT)
    qtbot.waitUntil(lambda: len(view.lines) == 2)
    pieces = [line for line, _ in view._places()]
    assert "".join(line.latex.removeprefix(r"\qquad ") for line in pieces) == rule + numbers
    assert all(line.size == 21 and formula_size(line.inline, 21, LIGHT.ink).width() < 280 / 0.85 for line in pieces)
