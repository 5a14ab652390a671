"""How fast a run plays, and where it stops."""

import math

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QLineEdit, QToolTip, QWidget

from rlsim.core.algorithm import Algorithm
from rlsim.core.errors import InputError
from rlsim.core.progress import NEVER
from rlsim.files.number_parser import require_integer, require_number
from rlsim.gui.session.run_client import RunClient
from rlsim.gui.widgets.buttons import button, combo_box
from rlsim.gui.widgets.labels import label, plain_tooltip
from rlsim.gui.widgets.layouts import row
from rlsim.gui.widgets.slider import LineEdit, MarkedSlider

SPEEDS = 1, 2, 3, 5, 10, 20, 50, 100, 300, 1000, 10_000, 100_000, math.inf
_UNITS = {"episodes": ["episodes", "steps"], "steps": ["steps"], "sweeps": ["sweeps"]}


class SpeedControl(QWidget):
    def __init__(self, run: RunClient) -> None:
        super().__init__(toolTip="The speed, in steps a second. At the right end it goes as fast as it can.")
        self._run = run
        self.caption = label("Speed", "note")
        self.slider = MarkedSlider("Speed", len(SPEEDS) - 1)
        self.slider.setProperty("role", "short")
        self.field = LineEdit("Steps a second")
        self.field.setProperty("role", "number")
        self.field.digits = 6
        self.setLayout(row(self.caption, self.slider, self.field))
        self.slider.valueChanged.connect(lambda notch: run.set_speed(SPEEDS[notch]))
        self.field.typed.connect(self._type)
        run.stateChanged.connect(self._show_speed)
        self._show_speed()

    def nudge(self, notches: int) -> None:
        self.slider.setValue(self.slider.value() + notches)

    def _type(self, text: str) -> None:
        try:
            self._run.set_speed(min(max(require_number(text.partition("/")[0].replace("k", "e3")), 0.1), 1e9))
        except InputError as error:
            _show_error(self.field, str(error))
            self._show_speed()

    def _show_speed(self) -> None:
        speed = self._run.speed
        self.field.show_text(f"{speed:g}/s".replace("000/", "k/") if math.isfinite(speed) else "max")
        with QSignalBlocker(self.slider):
            self.slider.setValue(sum(each < speed for each in SPEEDS))


class RunToControl(QWidget):
    def __init__(self, run: RunClient) -> None:
        super().__init__()
        self._run = run
        self.count = LineEdit("Count to run to")
        self.count.show_text("100")
        self.unit = combo_box("What to count")
        self.unit.setSizeAdjustPolicy(self.unit.SizeAdjustPolicy.AdjustToContents)
        self.go = button("Run to", slot=self._go, tip="Go to this count at full speed, forwards or back.")
        self.setLayout(row(self.go, self.count, self.unit, spacing=4))
        self.count.returnPressed.connect(self._go)

    def offer(self, algorithm: Algorithm) -> None:
        labels = [f"{algorithm.step_name}s" if unit == "steps" else unit for unit in _UNITS[algorithm.unit]]
        if self.unit.itemText(0) != labels[0]:
            self.unit.clear()
            for text, unit in zip(labels, _UNITS[algorithm.unit], strict=True):
                self.unit.addItem(text, unit)

    def take_focus(self) -> None:
        self.count.setFocus()
        self.count.selectAll()

    def _go(self) -> None:
        try:
            if not 0 <= (count := require_integer(self.count.text())) < NEVER:
                raise InputError("Type a count from 0 up, such as 500 or 10,000.")
            self._run.run_to(self.unit.currentData(), count)
        except InputError as error:
            _show_error(self.count, str(error))


def _show_error(field: QLineEdit, message: str) -> None:
    QToolTip.showText(field.mapToGlobal(field.rect().bottomLeft()), plain_tooltip(message), field)
