"""Buttons, switches and lists to choose from, made the same way everywhere."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QPushButton,
    QStyle,
    QStyleOptionComboBox,
    QTabBar,
    QToolButton,
)

from rlsim.gui.widgets.icons import icon, set_icon
from rlsim.gui.widgets.labels import accessible


def button(text: str, glyph: str = "", slot: Callable[[], object] | None = None, tip: str = "") -> QPushButton:
    """With no text it is only an icon, and the tip names it."""
    made = accessible(QPushButton(text), text or tip, tip)
    if not text:
        made.setProperty("role", "quiet")
    if glyph:
        set_icon(made, glyph)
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


def hide_labels_to_fit(buttons: Sequence[QToolButton], fits: Callable[[], bool]) -> None:
    """Give each button its words, and then leave one after another only its icon, until all fits."""
    for each in buttons:
        each.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    for each in buttons:
        if not fits():
            each.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)


def action_checkbox(action: QAction) -> QCheckBox:
    """A check box that stays in step with a menu item."""
    made = QCheckBox(action.text())
    made.setChecked(action.isChecked())
    made.setToolTip(action.toolTip())
    made.clicked.connect(action.trigger)
    action.toggled.connect(made.setChecked)
    return made


def toggle_button(text: str, role: str, tip: str = "") -> QToolButton:
    made = accessible(QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon), text, tip)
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


def combo_box(name: str, tip: str = "") -> QComboBox:
    made = accessible(Combo(maxVisibleItems=30, minimumContentsLength=4), name, tip)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


def tab_bar(name: str) -> QTabBar:
    """A row of tabs."""
    return accessible(QTabBar(drawBase=False, expanding=False, elideMode=Qt.TextElideMode.ElideNone), name)
