import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from rlsim.gui.canvases.canvas import Canvas


def test_an_error_in_a_canvas_is_raised_and_does_not_crash_the_process(open_session, qtbot):
    class Faulty(Canvas):
        def mousePressEvent(self, event):
            return 1 / event.modifiers().value

    qtbot.addWidget(canvas := Faulty(open_session("toy-grid")))
    with pytest.raises(ZeroDivisionError):
        QTest.mousePress(canvas, Qt.MouseButton.LeftButton)
