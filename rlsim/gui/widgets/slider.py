"""A slider with marks, a text field, and the control that joins them to edit a number."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRect, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QSlider, QStyle, QStyleOptionSlider, QWidget

from rlsim.core.rounding import significant
from rlsim.files.number_parser import require_integer, require_number
from rlsim.gui.widgets.labels import ErrorLabel, label, plain_tooltip, with_role
from rlsim.gui.widgets.layouts import column, row

_LOG_NOTCHES = 200
_LONGEST_UNWRAPPED = 16


class MarkedSlider(QSlider):
    """A slider that shows marks under its groove while it is in use. The mouse wheel scrolls the panel around it."""

    def __init__(self, name: str, notches: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName(name)
        self.setMaximum(notches)
        self.setPageStep(max(1, notches // 10))
        self.marks: Sequence[float] = ()  # as fractions of its length
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A press beside the handle brings it there, where Qt would only move it by a page."""
        beside = not self._handle().left() <= event.position().x() <= self._handle().right() + 1
        if beside and event.button() == Qt.MouseButton.LeftButton:
            point, middle = event.position(), Qt.MouseButton.MiddleButton  # a middle click makes the handle jump
            event = QMouseEvent(event.type(), point, event.globalPosition(), middle, middle, event.modifiers())
        super().mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not (self.underMouse() or self.isSliderDown() or self.hasFocus()):
            return
        with QPainter(self) as qpainter:
            qpainter.setRenderHint(QPainter.RenderHint.Antialiasing)
            handle = self._handle().width()
            qpainter.setPen(QPen(self.palette().placeholderText().color(), handle / 11))
            for fraction in self.marks:
                x = handle / 2 + fraction * (self.width() - handle)
                qpainter.drawLine(QPointF(x, 0.8 * self.height()), QPointF(x, self.height()))

    def _handle(self) -> QRect:
        option = QStyleOptionSlider()
        self.initStyleOption(option)
        slider, handle = QStyle.ComplexControl.CC_Slider, QStyle.SubControl.SC_SliderHandle
        return self.style().subControlRect(slider, option, handle, self)


class LineEdit(QLineEdit):
    """Emits `typed` when the user finishes an edit. Return and Esc give the focus back to the window."""

    typed = Signal(str)
    digits = 8  # its preferred width, in digits

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.editingFinished.connect(self._finish)
        self.returnPressed.connect(self._release_focus)
        self._shown = ""
        self._just_focused = False

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance("0" * self.digits) + 4, super().sizeHint().height())

    def show_text(self, text: str) -> None:
        self._shown = text
        self.setText(text)
        self.setCursorPosition(0)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self._just_focused:
            super().mousePressEvent(event)
        self._just_focused = False

    def focusInEvent(self, event: QFocusEvent) -> None:
        """A first click selects the whole text, to be typed over."""
        super().focusInEvent(event)
        self._just_focused = event.reason() == Qt.FocusReason.MouseFocusReason
        if self._just_focused:
            self.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.isModified():
            self.show_text(self._shown)
            self._release_focus()
        else:
            super().keyPressEvent(event)

    def _release_focus(self) -> None:
        self.clearFocus()
        ancestor = self.parentWidget()
        while ancestor and not ancestor.focusProxy():
            ancestor = ancestor.parentWidget()
        if ancestor:
            ancestor.setFocus()

    def _finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.typed.emit(self.text())


class NumberSlider(QWidget):
    """The field accepts numbers outside the slider's span. All values from one drag share a gesture."""

    edited = Signal(object, object)  # the value and the gesture

    def __init__(
        self, title: str, span: tuple[float, float], log: bool = False, whole: bool = False, tip: str = ""
    ) -> None:
        super().__init__(toolTip=plain_tooltip(tip))
        self.value = span[0]
        self._span, self._log, self._whole = span, log, whole
        width = span[1] - span[0]
        notch = max(10.0 ** math.floor(math.log10(width / 100) + 1e-9), whole)
        self._gesture = object()
        self.slider = MarkedSlider(title, _LOG_NOTCHES if log else round(width / notch))
        self.field = with_role(LineEdit(f"{title}, exact number"), "number")
        self.field.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.field.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.problem = ErrorLabel()
        self.name = row(label(title, wrap=len(title) > _LONGEST_UNWRAPPED), spacing=2)
        self.caption = row(self.name, self.field, spacing=2, stretch=(0, 1))
        self.setLayout(column(self.caption, self.slider, self.problem, spacing=0))
        self.slider.valueChanged.connect(self._slide)
        self.slider.sliderReleased.connect(self._end_gesture)
        self.field.typed.connect(self._type)

    def put_on_one_line(self) -> None:
        """Put the slider between its name and its field, for a wide column."""
        self.caption.insertWidget(1, self.slider)
        self.name.addStretch()
        for index, factor in enumerate((9, 8, 3)):
            self.caption.setStretch(index, factor)

    def set_value(self, value: float) -> None:
        """Show a value without emitting `edited`."""
        self.value = value
        self.show_word(f"{value:.{15 if self._whole else 6}g}".replace("-", "−"))
        self.move_handle(value)

    def move_handle(self, value: float) -> None:
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(self._fraction(value) * self.slider.maximum()))

    def show_word(self, word: str) -> None:
        """Show a word, such as "auto", for a value that is not a plain number."""
        self.field.show_text(word)
        self.problem.say("")
        if not self.slider.isSliderDown():  # the slider must not change its length under the mouse
            self.field.setMinimumWidth(round(self.fontMetrics().horizontalAdvance(f"{word:0>4}") * 1.15) + 8)

    def set_marks(self, values: Sequence[float]) -> None:
        self.slider.marks = [self._fraction(value) for value in values]
        self.slider.update()

    def _fraction(self, value: float) -> float:
        low, high = self._span
        value = min(max(value, low), high)
        return math.log(value / low, high / low) if self._log else (value - low) / (high - low)

    def _slide(self, notch: int) -> None:
        (low, high), fraction = self._span, notch / self.slider.maximum()
        value = (
            significant(low * (high / low) ** fraction, 2) if self._log else round(low + fraction * (high - low), 10)
        )
        self.value = round(value) if self._whole else value + 0.0
        self.field.show_text(f"{self.value:g}".replace("-", "−"))
        self.edited.emit(self.value, self._gesture)

    def _end_gesture(self) -> None:
        self._gesture = object()

    def _type(self, text: str) -> None:
        with self.problem.reporting():
            self.set_value(require_integer(text) if self._whole else require_number(text))
            self.edited.emit(self.value, None)
