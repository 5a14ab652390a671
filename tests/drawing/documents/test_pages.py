import re

import numpy as np
import pytest
from PySide6.QtGui import QPainter

from rlsim.assignments.assignment import Assignment
from rlsim.assignments.variants import solve_variants
from rlsim.drawing.charts.data import curve_chart
from rlsim.drawing.charts.renderer import chart_data_figure
from rlsim.drawing.documents.pages import document_pdf, table
from rlsim.drawing.documents.worksheet import worksheet_pdf
from rlsim.drawing.export.figure import svg_bytes
from rlsim.drawing.primitives.text import text_width, wrap_text
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.runs.snapshot import CurveSeries, LearningCurve

pytestmark = pytest.mark.usefixtures("qapp")


@pytest.fixture
def printed(monkeypatch):
    """All the text that is painted, since a PDF holds only glyph numbers."""
    texts, draw = [], QPainter.drawText

    def record(qpainter, *arguments):
        texts.append(arguments[-1])
        draw(qpainter, *arguments)

    monkeypatch.setattr(QPainter, "drawText", record)
    return texts


def test_wrapping_loses_nothing_and_fits():
    text = "a few short words " * 9 + "W" * 90
    lines = wrap_text(text, 200, 12)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert max(map(text_width, lines)) * 12 <= 201


def test_a_long_table_repeats_its_header_on_each_page(printed):
    pdf = document_pdf("Title", table(["Heading"], [[f"row {row}"] for row in range(100)]))
    assert printed.count("Heading") == len(re.findall(rb"/Type /Page\b", pdf)) == 3
    assert [text for text in printed if text.startswith("row")] == [f"row {row}" for row in range(100)]


def test_only_the_key_has_the_arithmetic(printed):
    (worked,) = solve_variants(builtin("football"), Assignment(title="<b>$x$</b>"))
    worksheet_pdf(worked, solved=False)
    assert "<b>$x$</b>: Football (reconstructed)" in printed
    assert not [text for text in printed if "6.3" in text or "×" in text]
    worksheet_pdf(worked, solved=True)
    assert {"right: 0 + 0.9 × 7 = 6.3", "The highest is 6.3", "V(3)"} <= set(printed)


def test_the_sheet_names_the_answer_file_and_the_sweep_to_hand_in(printed):
    (worked,) = solve_variants(builtin("football"), Assignment(variants=1))
    worksheet_pdf(worked, solved=False)
    assert "variant-1-answers.xlsx" in " ".join(printed)
    assert "Sweep 2: hand in" in printed


@pytest.mark.parametrize("tolerance", [0.01, 0.0001, 1e-7])
def test_the_printed_key_passes_its_own_tolerance(printed, tolerance):
    assignment = Assignment(questions="values,td,optimizer", optimizer="adam", sweeps=4, tolerance=tolerance)
    (worked,) = solve_variants(builtin("four-by-three").changed(gamma=0.93), assignment)
    worksheet_pdf(worked, solved=True)
    numbers = np.array([float(text.replace("−", "-")) for text in printed if re.fullmatch(r"−?[\d.]+", text)])
    for question in worked.questions.values():
        assert all(np.abs(numbers - entry.answer).min() <= tolerance / 10 for entry in question.entries)


def test_a_chart_says_in_words_what_it_cannot_draw():
    series = CurveSeries(np.arange(4.0), np.array([-np.inf, 1e308, 2, 3]), "mine")
    curve = LearningCurve("Value", "episode", (series,), {"optimal": 4})
    svg = svg_bytes(chart_data_figure(curve_chart(curve, 8))).decode()
    assert all(words in svg for words in ("−∞ at 1 of 4 points", "optimal 4", "mine"))
    assert not re.search(r"\b(nan|inf)\b", svg)
