"""The labelled fields of a schedule, and the value that it has now."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from rlsim.files.number_parser import require_number
from rlsim.gui.widgets.labels import ErrorLabel, label
from rlsim.gui.widgets.slider import LineEdit


class ScheduleKind(NamedTuple):
    menu_item: str
    initial_text: str  # made from the parameter's present value
    fields: tuple[str, ...] = ()  # a label for each number in its text; {} is what time is counted in


SCHEDULE_KINDS = {
    "constant": ScheduleKind("Constant", "{start:g}"),
    "auto": ScheduleKind("Automatic", "auto"),
    "average": ScheduleKind("Sample average, 1/n", "average"),
    "visits": ScheduleKind("Shrink with each visit, 1/nᵖ", "visits:0.7", ("Power p in 1/nᵖ",)),
    "linear": ScheduleKind("Fall in a straight line", "linear:{start:g}:{end:g}:500", ("From", "To", "Over ({})")),
    "decay": ScheduleKind("Decay by a factor", "decay:{start:g}:{end:g}:0.99", ("From", "Down to", "Factor")),
    "inverse": ScheduleKind("Shrink as 1/time", "inverse:{start:g}:100", ("From", "Half at ({})")),
    "inverse-visits": ScheduleKind(
        "Shrink with visits, N₀/(N₀ + N)", "inverse-visits:1:100", ("From", "Half at (visits)")
    ),
}
_MOST_FIELDS = max(len(kind.fields) for kind in SCHEDULE_KINDS.values())


class ScheduleFields(QWidget):
    """It is hidden while it has neither fields nor a present value to show."""

    edited = Signal(str)  # the schedule's whole text

    def __init__(self, title: str, clock: str, problem: ErrorLabel) -> None:
        super().__init__()
        self._title, self._clock, self._problem = title, clock, problem
        self._parts = [""]  # the schedule's name, and then its numbers
        self.labels = [label("", "small") for _ in range(_MOST_FIELDS)]
        self.fields = [LineEdit("") for _ in range(_MOST_FIELDS)]
        self.now = label("", "small")
        self.now.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.now.setAlignment(Qt.AlignmentFlag.AlignRight)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(0)
        for index, (name, field) in enumerate(zip(self.labels, self.fields, strict=True)):
            field.digits = 4
            field.typed.connect(partial(self._type, index))
            grid.addWidget(name, 0, index)
            grid.addWidget(field, 1, index)
        grid.addWidget(self.now, 2, 0, 1, _MOST_FIELDS)

    def show_schedule(self, value: float | str) -> None:
        self._parts = str(value).split(":")
        names = SCHEDULE_KINDS.get(self._parts[0], SCHEDULE_KINDS["constant"]).fields
        for index, (name, field) in enumerate(zip(self.labels, self.fields, strict=True)):
            name.setVisible(index < len(names))
            field.setVisible(index < len(names))
            if index < len(names):
                name.setText(names[index].format(self._clock))
                field.setAccessibleName(f"{self._title}: {name.text()}")
                field.show_text(_in_full(float(self._parts[index + 1])))
        self._show_if_used()

    def show_present(self, text: str) -> None:
        self.now.setText(text)
        self._show_if_used()

    def _show_if_used(self) -> None:
        self.now.setVisible(bool(self.now.text()))
        self.setVisible(len(self._parts) > 1 or bool(self.now.text()))

    def _type(self, index: int, text: str) -> None:
        with self._problem.reporting():
            parts = self._parts.copy()
            parts[index + 1] = _in_full(require_number(text))
            self.edited.emit(":".join(parts))


def _in_full(number: float) -> str:
    """0.00002 rather than 2e-05, unless that is too long to read."""
    return np.format_float_positional(number, trim="-") if 1e-6 <= abs(number) < 1e9 or not number else repr(number)
