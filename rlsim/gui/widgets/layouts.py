"""Rows, columns, cards and scrolling areas."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import cast

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QLayout, QScrollArea, QWidget

from rlsim.gui.widgets.labels import with_role


def measured_width(widget: QWidget) -> int:
    """The width that a widget needs now. Qt would notice changes inside it only in a later event."""
    for child in widget.findChildren(QWidget):
        child.updateGeometry()
    for layout in widget.findChildren(QLayout):
        layout.invalidate()
    return widget.sizeHint().width()


def _box(
    direction: QBoxLayout.Direction,
    *parts: QWidget | QLayout | None,
    spacing: int = 6,
    stretch: Sequence[int] = (),
    margins: tuple[int, int, int, int] = (0, 0, 0, 0),
) -> QBoxLayout:
    """A part that is None is empty space. `stretch` holds the stretch factors of the first parts."""
    box = QBoxLayout(direction)
    box.setContentsMargins(*margins)
    box.setSpacing(spacing)
    for part in parts:
        if part is None:
            box.addStretch()
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    for index, factor in enumerate(stretch):
        box.setStretch(index, factor)
    return box


row = partial(_box, QBoxLayout.Direction.LeftToRight)
column = partial(_box, QBoxLayout.Direction.TopToBottom)


def set_horizontal(box: QBoxLayout, horizontal: bool) -> None:
    box.setDirection(QBoxLayout.Direction.LeftToRight if horizontal else QBoxLayout.Direction.TopToBottom)


def share_row(box: QBoxLayout, shares: Mapping[QWidget, int], across: bool) -> None:
    """Make a column of controls into a row in which each has its share of the width, or into a column again."""
    set_horizontal(box, across)
    box.setSpacing(28 if across else 4)
    for part, share in shares.items():
        box.setStretchFactor(part, share if across else 0)


def wrap_row(box: QBoxLayout, width: int) -> None:
    """Turn a row into a column if its parts do not fit side by side."""
    set_horizontal(box, True)
    box.invalidate()
    set_horizontal(box, box.sizeHint().width() <= width)


def container(layout: QLayout) -> QWidget:
    """Wrap a layout in a widget, so that its contents can be shown or hidden together."""
    made = QWidget()
    made.setLayout(layout)
    return made


def card(layout: QLayout, margin: int = 12) -> QFrame:
    """One of the rounded panels that the window is made of."""
    made = with_role(QFrame(), "card")
    layout.setContentsMargins(margin, margin, margin, margin)
    made.setLayout(layout)
    return made


class FittedScrollArea(QScrollArea):
    """A scroll area whose preferred height is that of its contents."""

    def sizeHint(self) -> QSize:
        inside = cast(QWidget, self.widget())
        return QSize(1, max(inside.heightForWidth(self.width()), inside.minimumSizeHint().height()))

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.updateGeometry()
        return super().event(event)


def scroll_area(layout: QLayout, kind: type[QScrollArea] = QScrollArea) -> QScrollArea:
    """Wrap a layout in a frameless, transparent scroll area."""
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
