"""Labels, accessible names and tooltips. `rlsim.gui.shell.style_sheet` styles each widget by its `role`."""

import html
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

from rlsim.core.errors import InputError

Widget = TypeVar("Widget", bound=QWidget)


def accessible(widget: Widget, name: str, tip: str = "") -> Widget:
    """Give a widget the name that a screen reader says, and a tooltip."""
    widget.setAccessibleName(name)
    widget.setToolTip(plain_tooltip(tip))
    return widget


def with_role(widget: Widget, role: str) -> Widget:
    """Give a widget the role by which the style sheet finds it."""
    widget.setProperty("role", role)
    return widget


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """A label that never reads its text as markup."""
    return with_role(QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap), role)


def heading(text: str) -> QLabel:
    return label(text, "heading")


def note(text: str = "") -> QLabel:
    return label(text, "note", wrap=True)


class ErrorLabel(QLabel):
    """An error message beside a field. It is hidden while there is none."""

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
    """Escape text for a rich-text label, and keep it from wrapping."""
    return html.escape(text).replace(" ", "&nbsp;").replace("-", "&#8209;")


def legend_key(colour: QColor, text: str, dashed: bool = False) -> str:
    """One entry of a legend, as rich text: a coloured line and its name."""
    return f'<span style="color: {colour.name()}">{"╍" if dashed else "▬"}</span>&nbsp;{nowrap_html(text)}'


def set_role(widget: QWidget, role: str) -> None:
    """Change the look of a widget that may already be showing."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().polish(widget)


class ElidedLabel(QLabel):
    """One line of plain text. If it is too long, it ends in an ellipsis and its tooltip has the whole text."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setMinimumWidth(1)
        self.setProperty("role", role)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
        self.setToolTip("" if text == self.text() else plain_tooltip(self.text()))
        with QPainter(self) as qpainter:
            qpainter.drawText(self.rect(), self.alignment() | Qt.TextFlag.TextSingleLine, text)
