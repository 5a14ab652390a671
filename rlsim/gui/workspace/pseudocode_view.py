"""An algorithm's pseudocode and backup diagram, with the line of the last update highlighted."""

import html
import math
import re
from bisect import bisect_left
from itertools import accumulate

from PySide6.QtCore import QSizeF, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QWidget

from rlsim.core.algorithm import AlgorithmChoice
from rlsim.drawing.backup_diagram import backup_size
from rlsim.drawing.theme import Theme
from rlsim.gui.widgets.backup_view import BackupView
from rlsim.gui.widgets.labels import set_role, with_role
from rlsim.gui.widgets.layouts import column, discard, scroll_area

# In pixels, at text scale 1.
_DIAGRAM_TEXT, _LINE_HEIGHT, _INDENT, _HANGING = 11, 20, 5, 14
_USUAL_WIDTH, _LETTER_WIDTH = 290, 6.5
_WIDEST_BESIDE = 120  # a wider diagram has a row of its own
_LONGEST_UNBROKEN = 36  # letters of a bracket that is kept on one line


class PseudocodeView(QWidget):
    """The diagram stands beside the first lines, which are short. Long pseudocode scrolls to the current line."""

    changed = Signal()  # it now shows another algorithm

    def __init__(self) -> None:
        super().__init__(accessibleName="Pseudocode", minimumHeight=90)
        self.lines: list[QLabel] = []
        self.diagram = BackupView()
        self._choice: AlgorithmChoice | None = None
        self._shown: object = None
        self._grid = QGridLayout()
        self._grid.setSpacing(0)
        self._grid.setColumnStretch(0, 1)
        self._scroll = scroll_area(column(self._grid, None))
        self._scroll.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setLayout(column(self._scroll))
        self._scroll.verticalScrollBar().rangeChanged.connect(self._scroll_to_current)

    def show_algorithm(self, choice: AlgorithmChoice, theme: Theme) -> None:
        texts, trees = choice.pseudocode, choice.backup
        if (texts, trees, theme) == self._shown:
            return
        self._shown, before, self._choice = (texts, trees, theme), self._choice, choice
        for line in self.lines:
            discard(line)
        self.lines = [_line_label(text, theme.scale) for text in texts]
        size = backup_size(trees) * _DIAGRAM_TEXT
        beside = _lines_beside(texts, size) if trees and size.width() <= _WIDEST_BESIDE else 0
        for index, line in enumerate(line for line, text in zip(self.lines, texts, strict=True) if text):
            self._grid.addWidget(line, index, 0, 1, 1 if index < beside else 2)
        place = (0, 1, beside, 1) if beside else (len(texts), 0, 1, 2)
        self._grid.addWidget(self.diagram, *place, Qt.AlignmentFlag.AlignCenter)
        self.diagram.setFixedSize((size * theme.scale).toSize())
        self.diagram.setVisible(bool(trees))
        self.diagram.show_trees(trees, theme)
        if before is None or before.algorithm is not choice.algorithm:
            self.changed.emit()

    def point_at(self, current: int | None) -> None:
        for index, line in enumerate(self.lines):
            set_role(line, "current-line" if index == current else "line")
        self._scroll_to_current()

    def _scroll_to_current(self) -> None:
        for line in self.lines:
            if line.property("role") == "current-line":
                self._scroll.ensureWidgetVisible(line, 0, 12)


def _lines_beside(texts: tuple[str, ...], diagram: QSizeF) -> int:
    """About how many lines it takes to pass the diagram, as they wrap in the room that it leaves."""
    letters = (_USUAL_WIDTH - diagram.width()) / _LETTER_WIDTH
    heights = accumulate(_LINE_HEIGHT * math.ceil(len(text) / letters) for text in texts if text)
    return bisect_left(list(heights), diagram.height()) + 1


def _line_label(line: str, scale: float) -> QLabel:
    """A line whose continuation hangs under it. Its accessible name is the plain text."""
    margin, hanging = round(scale * (_INDENT * (len(line) - len(line.lstrip())) + _HANGING)), round(scale * _HANGING)
    text = re.sub(r"_\{(.*?)\}", r"<sub>\1</sub>", html.escape(_with_unbroken_terms(line.strip())))
    text = re.sub(r"\^\{(.*?)\}", r"<sup>\1</sup>", text)
    text = f'<p style="margin-left: {margin}px; text-indent: -{hanging}px">{text}</p>'
    made = QLabel(text, textFormat=Qt.TextFormat.RichText, wordWrap=True, indent=0)
    made.setAccessibleName(line.strip())
    made.setMinimumWidth(1)  # or a long term would make all the lines scroll sideways
    return with_role(made, "line")


def _with_unbroken_terms(line: str) -> str:
    """Use no-break spaces, so that a line never wraps inside Q(S, A), or inside a short α [target − estimate]."""
    terms = rf"(?:[^\s\[]+ )?\[[^\[\]]{{,{_LONGEST_UNBROKEN}}}\]|(?<=[\w\u0302])\([^()]{{,16}}\)"
    return re.sub(terms, lambda term: term[0].replace(" ", "\N{NO-BREAK SPACE}"), line).replace(
        "|", "\N{WORD JOINER}|\N{WORD JOINER}"
    )
