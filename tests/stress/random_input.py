"""What a person with no plan can do to any widget, by mouse and keys."""

from functools import singledispatchmethod

from PySide6.QtCore import QEvent, QModelIndex, QPoint, QPointF, Qt
from PySide6.QtGui import QHelpEvent, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QWidget,
)
from shiboken6 import isValid

Button, Held, Key = Qt.MouseButton, Qt.KeyboardModifier, Qt.Key

DEFAULT_NUMBERS = "0", "1", "2", "3", "5", "7", "12", "30", "-1", "-2.5", "0.1", "0.5", "0.9", "0,99", "2/3"
NUMBERS = *DEFAULT_NUMBERS, "1e-9", "1e-300", "1e12", "-1e300", "1e999", "nan", ""
WORDS = "goal", "a b", "<b>&x", "é😀", "$\\frac{1}{$", "$\\alpha$", "x^2 + sin(y)", "1/x", "log(x*y)", "N(0, 1)", "8,8"
TABLES = (
    'episode,state,action,reward,next_state\n1,"0,0",right,-1,"0,1"\n1,"0,1",down,2,"1,1"',
    'state,value\n"0,0",5',
    'state,action,q\n"0,0",up,1e300',
    "0,1\n0,0",
    "S..#\n.#.+\n...-",
    "state,action,next_state,probability,reward\na,go,b,1,1\nb,go,a,0.5,0\nb,go,end,0.5,2",
    "x,y\n0,1\n1,3\n2,4",
)
KEYS = (
    *(Key.Key_Up, Key.Key_Down, Key.Key_Left, Key.Key_Right, Key.Key_1, Key.Key_2, Key.Key_3, Key.Key_Space),
    *(Key.Key_Return, Key.Key_Escape, Key.Key_Delete, Key.Key_Backspace, Key.Key_Tab, Key.Key_F2, Key.Key_Home),
    *(Key.Key_End, Key.Key_Plus, Key.Key_Minus, Key.Key_PageDown, Key.Key_PageUp, Key.Key_Period, Key.Key_Comma),
    *(Key(ord(letter)) for letter in "ABDEGHNPRSW"),
)


class RandomInput:
    """`meanwhile` is called in the middle of some drags, as when a key is pressed with the button still down."""

    def __init__(self, random, meanwhile):
        self._random, self._meanwhile = random, meanwhile

    @singledispatchmethod
    def use(self, widget: QWidget):
        moves = {self.drag: 12, self.double_click: 2, self.press_key: 5, self.scroll: 1, self.hover: 2}
        self._random.choices(list(moves), moves.values())[0](widget)

    @use.register
    def _(self, button: QAbstractButton):
        if menu := getattr(button, "menu", lambda: None)():
            self.use(menu)
        else:
            button.click()

    @use.register
    def _(self, menu: QMenu):
        menu.aboutToShow.emit()
        if items := [item for item in menu.actions() if item.isEnabled() and item.isVisible()]:
            self._random.choice(items).trigger()

    @use.register
    def _(self, box: QComboBox):
        model = box.model()
        if rows := [row for row in range(box.count()) if model.flags(model.index(row, 0)) & Qt.ItemFlag.ItemIsEnabled]:
            box.setCurrentIndex(row := self._random.choice(rows))
            box.activated.emit(row)

    @use.register
    def _(self, field: QLineEdit):
        field.setFocus()
        if isValid(field) and not field.isReadOnly():
            field.selectAll()
            field.insert(self._random.choice(NUMBERS * 2 + WORDS))
            if self._random.random() < 0.9:  # otherwise it is left half typed
                QTest.keyClick(field, Key.Key_Return)

    @use.register
    def _(self, page: QPlainTextEdit):
        if not page.isReadOnly():
            page.setPlainText(self._random.choice(TABLES + WORDS))

    @use.register
    def _(self, view: QAbstractItemView):
        if view.model() and view.model().rowCount(QModelIndex()):
            self._random.choice((self.drag, self.double_click))(view.viewport())
        if isValid(view) and self._random.random() < 0.3:
            self.press_key(view)

    def drag(self, widget):
        """One with no moves is a click."""
        button = self._random.choices((Button.LeftButton, Button.RightButton, Button.MiddleButton), (12, 2, 1))[0]
        held, point = self._modifier(), self._point(widget)
        _mouse(widget, QEvent.Type.MouseButtonPress, point, button, button, held)
        for _ in range(self._random.choice((0, 0, 1, 3))):
            if self._random.random() < 0.1:
                self._meanwhile()
            if isValid(widget):
                point = self._point(widget, beyond=0.1)
                _mouse(widget, QEvent.Type.MouseMove, point, Button.NoButton, button, held)
        _mouse(widget, QEvent.Type.MouseButtonRelease, point, button, Button.NoButton, held)

    def double_click(self, widget):
        point, left = self._point(widget), Button.LeftButton
        for press in QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick:
            _mouse(widget, press, point, left, left)
            _mouse(widget, QEvent.Type.MouseButtonRelease, point, left, Button.NoButton)

    def press_key(self, widget):
        QTest.keyClick(
            widget, self._random.choice(KEYS), self._random.choice((*[Held.NoModifier] * 5, Held.ShiftModifier))
        )

    def scroll(self, widget):
        point, turn = self._point(widget), QPoint(0, self._random.choice((-1200, -120, 120, 1200)))
        phase = Qt.ScrollPhase.NoScrollPhase
        wheel = QWheelEvent(point, point, QPoint(), turn, Button.NoButton, self._modifier(), phase, False)
        QApplication.sendEvent(widget, wheel)

    def hover(self, widget):
        point = self._point(widget)
        _mouse(widget, QEvent.Type.MouseMove, point, Button.NoButton, Button.NoButton)
        QApplication.sendEvent(widget, QHelpEvent(QEvent.Type.ToolTip, point.toPoint(), point.toPoint()))

    def _modifier(self):
        return self._random.choices((Held.NoModifier, Held.ShiftModifier, Held.ControlModifier), (8, 1, 1))[0]

    def _point(self, widget, beyond=0.0):
        return QPointF(*(side * self._random.uniform(-beyond, 1 + beyond) for side in widget.size().toTuple()))


def _mouse(widget, kind, point, button, buttons, held=Held.NoModifier):
    """As with a real mouse, a widget that has gone from sight hears no more."""
    if isValid(widget) and widget.isVisible():
        QApplication.sendEvent(widget, QMouseEvent(kind, point, widget.mapToGlobal(point), button, buttons, held))
