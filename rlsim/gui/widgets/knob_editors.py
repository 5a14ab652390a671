"""The control for one field of a model, chosen by the field's type."""

from collections.abc import Iterator
from functools import partial
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QMenu, QWidget

from rlsim.algorithms.catalogue import ALGORITHMS
from rlsim.core.model import Knob
from rlsim.gui.widgets.buttons import button, combo_box
from rlsim.gui.widgets.labels import ErrorLabel, accessible, label, plain_tooltip
from rlsim.gui.widgets.layouts import column, row
from rlsim.gui.widgets.slider import LineEdit, NumberSlider
from rlsim.numerics.schedules import Scheduled


class KnobEditor(QWidget):
    edited = Signal(object, object)  # the value and the gesture

    def __init__(self, field: FieldInfo, knob: Knob) -> None:
        super().__init__(toolTip=plain_tooltip(field.description or ""))
        self.title = f"{field.title} {knob.symbol}".strip() + f" (0 is {knob.zero})" * bool(knob.zero)
        self.problem = ErrorLabel()

    def set_value(self, value: Any) -> None:
        """Show a value, without `edited`."""
        raise NotImplementedError

    def put_on_one_line(self) -> None:
        """Where it takes two, for a wider column."""


class BoolEditor(KnobEditor):
    def __init__(self, field: FieldInfo, knob: Knob) -> None:
        super().__init__(field, knob)
        self.box = accessible(QCheckBox(), self.title)
        self.box.clicked.connect(lambda checked: self.edited.emit(checked, None))
        line = row(label(self.title, wrap=True), self.box)
        line.setStretch(0, 1)
        self.setLayout(column(line, self.problem))

    def set_value(self, value: bool) -> None:
        self.box.setChecked(value)


def _option_title(option: str) -> str:
    return ALGORITHMS[option].title if option in ALGORITHMS else option.replace("-", " ")


class ChoiceEditor(KnobEditor):
    def __init__(self, field: FieldInfo, knob: Knob) -> None:
        super().__init__(field, knob)
        self._values = get_args(field.annotation)
        self.box = combo_box(self.title)
        self.box.addItems([_option_title(str(value)) for value in self._values])
        self.box.activated.connect(lambda index: self.edited.emit(self._values[index], None))
        self._parts = column(label(self.title, wrap=True), self.box, spacing=2)
        self.setLayout(column(self._parts, self.problem, spacing=2))

    def put_on_one_line(self) -> None:
        self._parts.setDirection(QBoxLayout.Direction.LeftToRight)
        self._parts.setStretch(0, 9)
        self._parts.setStretch(1, 11)

    def set_value(self, value: object) -> None:
        self.box.setCurrentIndex(self._values.index(value))


class TextEditor(KnobEditor):
    """For whatever has no better control. The model reads the text; an empty one is the field's default."""

    def __init__(self, field: FieldInfo, knob: Knob) -> None:
        super().__init__(field, knob)
        self.field = LineEdit(self.title)
        self.field.setPlaceholderText("automatic" if field.default is None else "")
        self.field.typed.connect(lambda text: self.edited.emit(text.strip().replace("−", "-") or field.default, None))
        self.setLayout(column(row(label(self.title), self.field), self.problem))

    def set_value(self, value: object) -> None:
        self.field.show_text("" if value is None else str(value))


class NumberEditor(KnobEditor):
    def __init__(self, field: FieldInfo, knob: Knob) -> None:
        super().__init__(field, knob)
        whole = int in _types(field.annotation) and float not in _types(field.annotation)
        self.number = NumberSlider(self.title, knob.span or (0, 1), knob.log, whole)
        self.number.edited.connect(self.edited)
        self.problem = self.number.problem
        self.lines = column(self.number, spacing=2)
        self.setLayout(self.lines)

    def put_on_one_line(self) -> None:
        self.number.put_on_one_line()

    def set_value(self, value: Any) -> None:
        if isinstance(value, int | float):
            self.number.set_value(value)
        else:
            self.number.show_word(value if isinstance(value, str) else "auto" if value is None else "random")


class ScheduleEditor(NumberEditor):
    """A number that can follow a schedule instead: one is picked from a menu, and then edited as text."""

    def __init__(self, field: FieldInfo, knob: Knob) -> None:
        super().__init__(field, knob)
        forms = next(_schedule_marks(field)).forms
        self.number.set_value(field.default if isinstance(field.default, float) else (knob.span or (0, 1))[1] / 10)
        self.menu = QMenu(self)
        for form in ("constant", *forms):
            self.menu.addAction(_SCHEDULES[form.partition(":")[0]][0], partial(self._pick, form))
        chooser = button("", "mdi6.chart-bell-curve-cumulative", tip=f"Schedule for {self.title}")
        chooser.setMenu(self.menu)
        self.number.name.addWidget(chooser)
        self.text, self._form = LineEdit(f"{self.title}, schedule"), label("", "small", wrap=True)
        self.text.typed.connect(lambda text: self.edited.emit(text, None))
        self.lines.addWidget(self.text)
        self.lines.addWidget(self._form)

    def set_value(self, value: float | str) -> None:
        name = value.partition(":")[0] if isinstance(value, str) else ""
        super().set_value({"average": "1/n", "": value}.get(name, name))
        self.text.show_text(str(value))
        if ":" in str(value):
            self._form.setText(_SCHEDULES[name][2].format(*str(value).split(":")[1:]))
        for widget in self.text, self._form:
            widget.setVisible(":" in str(value))

    def _pick(self, form: str) -> None:
        start = self.number.value
        self.edited.emit(_SCHEDULES[form.partition(":")[0]][1].format(start=start, end=start / 10), None)


# Each schedule's line in the menu, the text that it begins as, and what the numbers in that text mean.
_SCHEDULES = {
    "constant": ("Constant", "{start:g}", ""),
    "average": ("Sample average, 1/n", "average", ""),
    "visits": ("Shrink with each visit, 1/nᵖ", "visits:0.7", "1/nᵖ at the nth update, with p = {}"),
    "linear": ("Fall in a straight line", "linear:{start:g}:{end:g}:500", "From {} to {} by time {}"),
    "decay": ("Decay by a factor", "decay:{start:g}:{end:g}:0.99", "From {} down to {}, × {} each time"),
    "inverse": ("Shrink as 1/time", "inverse:{start:g}:100", "From {}, and half that at time {}"),
}


def knob_editor(field: FieldInfo, knob: Knob) -> KnobEditor:
    if any(_schedule_marks(field)):
        return ScheduleEditor(field, knob)
    if field.annotation is bool:
        return BoolEditor(field, knob)
    if get_origin(field.annotation) is Literal:
        return ChoiceEditor(field, knob)
    return NumberEditor(field, knob) if knob.span else TextEditor(field, knob)


def _schedule_marks(field: FieldInfo) -> Iterator[Scheduled]:
    return (mark for mark in field.metadata if isinstance(mark, Scheduled))


def _types(annotation: Any) -> list[Any]:
    """An annotation and all that it is made of."""
    return [annotation, *(part for argument in get_args(annotation) for part in _types(argument))]
