"""Buttons, check boxes, combo boxes and tab bars, made the same way everywhere."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QPushButton, QStyle, QStyleOptionComboBox, QTabBar, QToolButton

from rlsim.gui.widgets.icons import icon, set_icon
from rlsim.gui.widgets.labels import accessible, with_role

_TEXT_AND_ICON = Qt.ToolButtonStyle.ToolButtonTextBesideIcon


def button(text: str, glyph: str = "", slot: Callable[[], object] | None = None, tip: str = "") -> QPushButton:
    """A button with no text shows only its icon, and takes its accessible name from the tip."""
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
    made = with_role(QToolButton(toolButtonStyle=_TEXT_AND_ICON), action.property("role"))
    made.setDefaultAction(action)
    made.setHidden(not action.isVisible())
    action.visibleChanged.connect(lambda: made.setVisible(action.isVisible()))
    return made


def hide_labels_to_fit(buttons: Sequence[QToolButton], fits: Callable[[], bool]) -> None:
    """Show the text of every button, then hide it on one button after another until they all fit."""
    for each in buttons:
        each.setToolButtonStyle(_TEXT_AND_ICON)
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
    made = accessible(QToolButton(toolButtonStyle=_TEXT_AND_ICON), text, tip)
    made.setText(text)
    made.setCheckable(True)
    return with_role(made, role)


class Combo(QComboBox):
    """A combo box that elides its text, and lets the mouse wheel scroll the panel around it."""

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
            square = QStyle.alignedRect(self.layoutDirection(), Qt.AlignmentFlag.AlignCenter, QSize(side, side), arrow)
            icon("mdi6.chevron-down").paint(qpainter, square)

    def sizeHint(self) -> QSize:
        """Qt's own hint leaves no room for an arrow that has grown with the text."""
        return super().sizeHint() + QSize(self.fontMetrics().height() // 3, 0)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 32)
        super().showPopup()


def combo_box(name: str, tip: str = "", role: str = "", fit: bool = False) -> QComboBox:
    """With `fit`, the box is as wide as its longest item."""
    made, policies = Combo(maxVisibleItems=30, minimumContentsLength=4), QComboBox.SizeAdjustPolicy
    made.setSizeAdjustPolicy(policies.AdjustToContents if fit else policies.AdjustToMinimumContentsLengthWithIcon)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return with_role(accessible(made, name, tip), role)


def set_items(box: QComboBox, titles: Mapping[str, str], current: str | None) -> None:
    """List these titles, with their keys as item data, and select one by its key. An unchanged list is not refilled."""
    if list(titles.items()) != [(box.itemData(index), box.itemText(index)) for index in range(box.count())]:
        box.clear()
        for key, title in titles.items():
            box.addItem(title, key)
    box.setCurrentIndex(box.findData(current))


def tab_bar(name: str) -> QTabBar:
    return accessible(QTabBar(drawBase=False, expanding=False, elideMode=Qt.TextElideMode.ElideNone), name)
