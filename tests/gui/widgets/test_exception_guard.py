"""Without the guard, each of these ends the process on Python 3.11."""

from unittest.mock import patch

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from rlsim.gui.files.open_save import WorldFilesPlugin


def test_an_error_in_a_widget_defined_after_the_window_opened_is_raised(open_window):
    class Faulty(QWidget):
        def mousePressEvent(self, event):
            return 1 / event.modifiers().value

    with pytest.raises(ZeroDivisionError):
        QTest.mousePress(Faulty(open_window("toy-grid")), Qt.MouseButton.LeftButton)


def test_an_error_in_one_of_the_windows_own_handlers_is_raised(open_window):
    window = open_window("toy-grid")
    with patch.object(WorldFilesPlugin, "may_close", lambda files: 1 / 0), pytest.raises(ZeroDivisionError):
        window.close()
    assert window.isVisible()
