"""Text, and the names and tips of widgets. Their looks are in `rlsim.gui.shell.style_sheet`, by `role`."""

import html
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QLabel,
    QWidget,
)

from rlsim.core.errors import InputError

Widget = TypeVar("Widget", bound=QWidget)


def accessible(widget: Widget, name: str, tip: str = "") -> Widget:
    """Give a widget the name that a screen reader says, and a tooltip."""
    widget.setAccessibleName(name)
    widget.setToolTip(plain_tooltip(tip))
    return widget


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Text that stays text, whoever wrote it."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    return made


def heading(text: str) -> QLabel:
    return label(text, "heading")


def note(text: str = "") -> QLabel:
    return label(text, "note", wrap=True)


class ErrorLabel(QLabel):
    """What is wrong with a field, shown beside it for as long as it is."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.hide()
        self.setProperty("role", "problem")

    def say(self, message: str) -> None:
        self.setText(message)
        self.setVisible(bool(message))

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show an `InputError` here instead of raising it."""
        try:
            yield
        except InputError as error:
            self.say(str(error))


def plain_tooltip(text: str) -> str:
    """A tooltip that wraps, and in which nothing is read as markup."""
    return f"<p>{html.escape(text).replace(chr(10), '<br>')}</p>" if text else ""


def nowrap_html(text: str) -> str:
    """Rich text in which `text` stays text, and on one line."""
    return html.escape(text).replace(" ", "&nbsp;").replace("-", "&#8209;")


def legend_key(colour: QColor, text: str, dashed: bool = False) -> str:
    """A piece of line and its name, as rich text."""
    return f'<span style="color: {colour.name()}">{"╍" if dashed else "━"}</span>&nbsp;{nowrap_html(text)}'


def set_role(widget: QWidget, role: str) -> None:
    """Change the look of a widget that may already be showing."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().polish(widget)


class ElidedLabel(QLabel):
    """One line of plain text that gives way when there is no room, and is then whole in its tooltip."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setMinimumWidth(1)
        self.setProperty("role", role)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
        self.setToolTip("" if text == self.text() else plain_tooltip(self.text()))
        with QPainter(self) as qpainter:
            qpainter.drawText(self.rect(), self.alignment() | Qt.TextFlag.TextSingleLine, text)
