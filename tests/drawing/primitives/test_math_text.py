import numpy as np
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from rlsim.drawing.primitives.math_text import draw_math_text, math_text_height

INK, SIZE, WIDTH = QColor("black"), 20, 300
pytestmark = pytest.mark.usefixtures("qapp")


def inked(text):
    """Whether each pixel is drawn on, with as much room again to the right of the text's own."""
    image = QImage(2 * WIDTH, 600, QImage.Format.Format_RGB32)
    image.fill(QColor("white"))
    with QPainter(image) as qpainter:
        draw_math_text(qpainter, QRectF(0, 0, WIDTH, 600), text, SIZE, INK)
    return np.frombuffer(image.constBits(), np.uint32).reshape(600, -1) != 0xFFFFFFFF


@pytest.mark.parametrize("text", [r"The return is $\sum_t \gamma^t r_t$, and more. " * 4, "x" * 150, "a\n\nb"])
def test_it_stays_within_its_width_and_the_height_that_it_reports(text):
    rows, columns = inked(text).nonzero()
    assert columns.max() <= WIDTH
    assert 0 <= math_text_height(text, WIDTH, SIZE, INK) - rows.max() < SIZE


def test_a_formula_is_typeset():
    assert inked(r"$\gamma$").any(axis=0).sum() < SIZE


@pytest.mark.parametrize("text", ["<img src='x.png'>", "$5 or $10", r"$\frac{$", r"$\left(x$"])
def test_markup_prices_and_broken_formulas_are_shown_as_typed(text):
    assert inked(text).nonzero()[1].max() > 0.4 * SIZE * len(text)
