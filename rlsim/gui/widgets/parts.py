"""Labels, buttons and layouts, made the same way everywhere. Their looks are in `rlsim.gui.style`, by `role`."""

import html
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

import qtawesome
from PySide6.QtCore import QEvent, QRect, QSize, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QIconEngine, QPainter, QPaintEvent, QPalette, QPixmap, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFrame,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QStyle,
    QStyleOptionComboBox,
    QTabBar,
    QToolButton,
    QWidget,
)

from rlsim.core.errors import InputError

Part = QWidget | QLayout | None  # None is a stretch
Widget = TypeVar("Widget", bound=QWidget)


def named(widget: Widget, name: str, tip: str = "") -> Widget:
    """Give a widget the name that a screen reader says, and a tooltip."""
    widget.setAccessibleName(name)
    widget.setToolTip(plain_tip(tip))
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


class Problem(QLabel):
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


def plain_tip(text: str) -> str:
    """A tooltip that wraps, and in which nothing is read as markup."""
    return f"<p>{html.escape(text).replace(chr(10), '<br>')}</p>" if text else ""


def unbroken(text: str) -> str:
    """Rich text in which `text` stays text, and on one line."""
    return html.escape(text).replace(" ", "&nbsp;").replace("-", "&#8209;")


def legend_key(colour: QColor, text: str, dashed: bool = False) -> str:
    """A piece of line and its name, as rich text."""
    return f'<span style="color: {colour.name()}">{"╍" if dashed else "━"}</span>&nbsp;{unbroken(text)}'


def set_role(widget: QWidget, role: str) -> None:
    """Change the look of a widget that may already be showing."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().polish(widget)


@cache
def _icon_font() -> qtawesome.IconicFont:
    """Only the one set of icons that is used. `qtawesome.icon` would load all twelve, which take 30 MB."""
    files = Path(qtawesome.get_fonts_info()[0]).glob("materialdesignicons6-*")
    named = {file.suffix: file.name for file in files}
    return qtawesome.IconicFont(("mdi6", named[".ttf"], named[".json"]))


class _Squeezable(QIconEngine):
    """A button that is squeezed asks for its icon with no area, which QtAwesome would try to paint."""

    def __init__(self, glyph: QIcon) -> None:
        super().__init__()
        self._glyph = glyph

    def paint(self, qpainter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        if not rect.isEmpty():
            self._glyph.paint(qpainter, rect, mode=mode, state=state)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        return QPixmap() if size.isEmpty() else self._glyph.pixmap(size, 1.0, mode, state)


def icon(glyph: str, on_accent: bool = False) -> QIcon:
    palette = QApplication.palette()
    ink = palette.color(QPalette.ColorRole.HighlightedText if on_accent else QPalette.ColorRole.Text)
    accent, faint = palette.highlight().color(), palette.color(QPalette.ColorGroup.Disabled, QPalette.ColorRole.Text)
    made: QIcon = _icon_font().icon(glyph, color=ink, color_on=ink if on_accent else accent, color_disabled=faint)
    return QIcon(_Squeezable(made))


def set_glyph(target: QAbstractButton | QAction, glyph: str) -> None:
    """Give it a QtAwesome icon, such as "mdi6.wall", that follows the theme."""
    target.setProperty("glyph", glyph)
    target.setIcon(icon(glyph, on_accent=target.property("role") == "primary"))


def button(text: str, glyph: str = "", slot: Callable[[], object] | None = None, tip: str = "") -> QPushButton:
    """With no text it is only an icon, and the tip names it."""
    made = named(QPushButton(text), text or tip, tip)
    if not text:
        made.setProperty("role", "quiet")
    if glyph:
        set_glyph(made, glyph)
    if slot:
        made.clicked.connect(lambda: slot())
    return made


def action_button(action: QAction) -> QToolButton:
    """A button that does what a menu item does, and is hidden or disabled with it."""
    made = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    made.setProperty("role", action.property("role"))
    made.setDefaultAction(action)
    made.setHidden(not action.isVisible())
    action.visibleChanged.connect(lambda: made.setVisible(action.isVisible()))
    return made


def shed_words(buttons: Sequence[QToolButton], fits: Callable[[], bool]) -> None:
    """Give each button its words, and then leave one after another only its icon, until all fits."""
    for each in buttons:
        each.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    for each in buttons:
        if not fits():
            each.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)


def measured_width(widget: QWidget) -> int:
    """What it needs as it now is. Qt would otherwise notice changes inside it only in a later turn."""
    for child in widget.findChildren(QWidget):
        child.updateGeometry()
    for layout in widget.findChildren(QLayout):
        layout.invalidate()
    return widget.sizeHint().width()


def switch_box(action: QAction) -> QCheckBox:
    """A check box that stays in step with a menu item."""
    made = QCheckBox(action.text())
    made.setChecked(action.isChecked())
    made.setToolTip(action.toolTip())
    made.clicked.connect(action.trigger)
    action.toggled.connect(made.setChecked)
    return made


def toggle_button(text: str, role: str, tip: str = "") -> QToolButton:
    made = named(QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon), text, tip)
    made.setText(text)
    made.setCheckable(True)
    made.setProperty("role", role)
    return made


class Combo(QComboBox):
    """It can be narrower than its longest item, and leaves the wheel to the panel that it is in."""

    def paintEvent(self, event: QPaintEvent) -> None:
        option, style = QStyleOptionComboBox(), self.style()
        self.initStyleOption(option)
        box = QStyle.ComplexControl.CC_ComboBox
        room = style.subControlRect(box, option, QStyle.SubControl.SC_ComboBoxEditField, self).width()
        text = self.currentText() or self.placeholderText()
        option.currentText = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room)
        with QPainter(self) as qpainter:
            style.drawComplexControl(box, option, qpainter, self)
            style.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option, qpainter, self)
            # A style sheet could take the arrow only from an image file.
            arrow = style.subControlRect(box, option, QStyle.SubControl.SC_ComboBoxArrow, self)
            side = arrow.width() * 4 // 5
            icon("mdi6.chevron-down").paint(
                qpainter,
                QStyle.alignedRect(self.layoutDirection(), Qt.AlignmentFlag.AlignCenter, QSize(side, side), arrow),
            )

    def sizeHint(self) -> QSize:
        """Qt's leaves no room for an arrow that has grown with the text."""
        return super().sizeHint() + QSize(self.fontMetrics().height() // 3, 0)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 32)
        super().showPopup()


def combo(name: str, tip: str = "") -> QComboBox:
    made = named(Combo(maxVisibleItems=30, minimumContentsLength=4), name, tip)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


def pills(name: str) -> QTabBar:
    """A row of tabs."""
    return named(QTabBar(drawBase=False, expanding=False, elideMode=Qt.TextElideMode.ElideNone), name)


class Elided(QLabel):
    """One line of plain text that gives way when there is no room, and is then whole in its tooltip."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setMinimumWidth(1)
        self.setProperty("role", role)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
        self.setToolTip("" if text == self.text() else plain_tip(self.text()))
        with QPainter(self) as qpainter:
            qpainter.drawText(self.rect(), self.alignment() | Qt.TextFlag.TextSingleLine, text)


def row(*parts: Part, spacing: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, parts, spacing)


def column(*parts: Part, spacing: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, spacing)


def wrap_row(box: QBoxLayout, width: int) -> None:
    """Make it a column if its parts do not fit side by side."""
    box.setDirection(QBoxLayout.Direction.LeftToRight)
    box.invalidate()
    if box.sizeHint().width() > width:
        box.setDirection(QBoxLayout.Direction.TopToBottom)


def holder(layout: QLayout) -> QWidget:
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


class Snug(QScrollArea):
    """It asks for just the height of what is in it."""

    def sizeHint(self) -> QSize:
        inside = cast(QWidget, self.widget())
        return QSize(1, max(inside.heightForWidth(self.width()), inside.minimumSizeHint().height()))

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.updateGeometry()
        return super().event(event)


def scrolling(layout: QLayout, kind: type[QScrollArea] = QScrollArea) -> QScrollArea:
    """Scrolls up and down where the screen is too small for it."""
    made = kind(widgetResizable=True)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setFrameShape(QFrame.Shape.NoFrame)
    inside = holder(layout)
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


def _box(direction: QBoxLayout.Direction, parts: tuple[Part, ...], spacing: int) -> QBoxLayout:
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
