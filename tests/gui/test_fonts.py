from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication, QLabel

from rlsim.drawing.fonts import TEXT_FAMILY


def test_every_label_of_the_first_window_has_the_shipped_font_whose_hats_are_in_place(qapp, open_window, settle):
    QApplication.setFont(QFont("Sans Serif"))  # as it is before any window has been made
    window = open_window("mountain-car")
    settle(window.session)
    assert {label.font().family() for label in window.findChildren(QLabel) if label.isVisible()} == {TEXT_FAMILY}
