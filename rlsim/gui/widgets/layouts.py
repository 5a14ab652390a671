"""Rows, columns, cards and scrolling areas."""

from typing import cast

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QLayout,
    QScrollArea,
    QWidget,
)

LayoutItem = QWidget | QLayout | None  # None is a stretch


def measured_width(widget: QWidget) -> int:
    """What it needs as it now is. Qt would otherwise notice changes inside it only in a later turn."""
    for child in widget.findChildren(QWidget):
        child.updateGeometry()
    for layout in widget.findChildren(QLayout):
        layout.invalidate()
    return widget.sizeHint().width()


def row(*parts: LayoutItem, spacing: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, parts, spacing)


def column(*parts: LayoutItem, spacing: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, spacing)


def wrap_row(box: QBoxLayout, width: int) -> None:
    """Make it a column if its parts do not fit side by side."""
    box.setDirection(QBoxLayout.Direction.LeftToRight)
    box.invalidate()
    if box.sizeHint().width() > width:
        box.setDirection(QBoxLayout.Direction.TopToBottom)


def container(layout: QLayout) -> QWidget:
    """A widget round a layout, to be shown or hidden as one."""
    made = QWidget()
    made.setLayout(layout)
    return made


def card(layout: QLayout, margin: int = 12) -> QFrame:
    """One of the rounded panels that the window is made of."""
    made = QFrame()
    made.setProperty("role", "card")
    layout.setContentsMargins(margin, margin, margin, margin)
    made.setLayout(layout)
    return made


class FittedScrollArea(QScrollArea):
    """It asks for just the height of what is in it."""

    def sizeHint(self) -> QSize:
        inside = cast(QWidget, self.widget())
        return QSize(1, max(inside.heightForWidth(self.width()), inside.minimumSizeHint().height()))

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.updateGeometry()
        return super().event(event)


def scroll_area(layout: QLayout, kind: type[QScrollArea] = QScrollArea) -> QScrollArea:
    """Scrolls up and down where the screen is too small for it."""
    made = kind(widgetResizable=True)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setFrameShape(QFrame.Shape.NoFrame)
    inside = container(layout)
    made.setWidget(inside)
    inside.setAutoFillBackground(False)
    made.viewport().setAutoFillBackground(False)
    return made


def discard(widget: QWidget) -> None:
    """Take a widget out of its parent at once, and delete it when the event that is being handled is over."""
    widget.hide()
    if (parent := widget.parentWidget()) and (layout := parent.layout()):
        layout.removeWidget(widget)
    widget.deleteLater()


def _box(direction: QBoxLayout.Direction, parts: tuple[LayoutItem, ...], spacing: int) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(0, 0, 0, 0)
    box.setSpacing(spacing)
    for part in parts:
        if part is None:
            box.addStretch()
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box
