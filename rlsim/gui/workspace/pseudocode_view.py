"""An algorithm's pseudocode, with the line of the last update highlighted."""

import re

from PySide6.QtCore import QEvent, Signal
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from rlsim.core.algorithm import Algorithm
from rlsim.gui.widgets.labels import label, set_role
from rlsim.gui.widgets.layouts import column, discard, scroll_area


class PseudocodeView(QWidget):
    """Long pseudocode scrolls to keep the current line visible."""

    changed = Signal()  # it now shows another algorithm

    def __init__(self) -> None:
        super().__init__(accessibleName="Pseudocode")
        self.lines: list[QLabel] = []
        self._algorithm: Algorithm | None = None
        self._column = column(spacing=0)
        self._scroll = scroll_area(column(self._column, None))
        self._scroll.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setLayout(column(self._scroll))
        self.setMinimumHeight(90)
        self._scroll.verticalScrollBar().rangeChanged.connect(self._scroll_to_current)

    def show_algorithm(self, algorithm: Algorithm) -> None:
        if algorithm is self._algorithm:
            return
        for line in self.lines:
            discard(line)
        self._algorithm = algorithm
        self.lines = [label(_with_unbroken_arguments(text), "line", wrap=True) for text in algorithm.pseudocode]
        for line in self.lines:
            self._column.addWidget(line)
        self._indent()
        self.changed.emit()

    def point_at(self, current: int | None) -> None:
        for index, line in enumerate(self.lines):
            set_role(line, "current-line" if index == current else "line")
        self._scroll_to_current()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._indent()

    def _indent(self) -> None:
        for line, text in zip(self.lines, self._algorithm.pseudocode if self._algorithm else (), strict=True):
            line.setIndent(self.fontInfo().pixelSize() * (len(text) - len(text.lstrip())) * 6 // 13)

    def _scroll_to_current(self) -> None:
        for line in self.lines:
            if line.property("role") == "current-line":
                self._scroll.ensureWidgetVisible(line, 0, 12)


def _with_unbroken_arguments(line: str) -> str:
    """Use no-break spaces in arguments, so that a line never wraps inside Q(S, A)."""
    return re.sub(r"(?<=\w)\([^()]*\)", lambda call: call[0].replace(" ", "\N{NO-BREAK SPACE}"), line.strip())
