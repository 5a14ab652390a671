"""A form that is generated from a model's knobs, and the editor for each type of field."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QMenu, QWidget

from rlsim.algorithms.catalogue import ALGORITHMS
from rlsim.core.explanation import format_number
from rlsim.core.model import FrozenModel, Knob
from rlsim.gui.widgets.buttons import button, combo_box
from rlsim.gui.widgets.collapsible import CollapsibleSection
from rlsim.gui.widgets.labels import ErrorLabel, accessible, label, plain_tooltip
from rlsim.gui.widgets.layouts import column, discard, row, set_horizontal, share_row
from rlsim.gui.widgets.schedule_fields import SCHEDULE_KINDS, ScheduleFields, ScheduleKind
from rlsim.gui.widgets.shaping_fields import ShapingFields
from rlsim.gui.widgets.slider import LineEdit, NumberSlider
from rlsim.numerics.schedules import Scheduled, schedule_of
from rlsim.worlds.shaping import ShapingText


class KnobEditor(QWidget):
    edited = Signal(object, object)  # the value and the gesture

    def __init__(self, field: FieldInfo, knob: Knob) -> None:
        super().__init__(toolTip=plain_tooltip(field.description or ""))
        self.title = f"{field.title} {knob.symbol}".strip() + (f" (0 is {knob.zero})" if knob.zero else "")
        self.problem = ErrorLabel()

    def set_value(self, value: Any) -> None:
        """Show a value without emitting `edited`."""
        raise NotImplementedError

    def put_on_one_line(self) -> None:
        """Put the title and the control side by side, for a wide column."""

    def show_present(self, value: float | None) -> None:
        """Show the value that a parameter which changes during a run has now."""


class BoolEditor(KnobEditor):
    def __init__(self, field: FieldInfo, knob: Knob) -> None:
        super().__init__(field, knob)
        self.box = accessible(QCheckBox(), self.title)
        self.box.clicked.connect(lambda checked: self.edited.emit(checked, None))
        self.setLayout(column(row(label(self.title, wrap=True), self.box, stretch=[1]), self.problem))

    def set_value(self, value: bool) -> None:
        self.box.setChecked(value)


class ChoiceEditor(KnobEditor):
    def __init__(self, field: FieldInfo, knob: Knob) -> None:
        super().__init__(field, knob)
        self._values = get_args(field.annotation)
        self.box, names = combo_box(self.title), map(str, self._values)
        self.box.addItems([_choice_title(name) for name in names])
        self.box.activated.connect(lambda index: self.edited.emit(self._values[index], None))
        self._parts = column(label(self.title, wrap=True), self.box, spacing=2)
        self.setLayout(column(self._parts, self.problem, spacing=2))

    def put_on_one_line(self) -> None:
        set_horizontal(self._parts, True)
        self._parts.setStretch(0, 9)
        self._parts.setStretch(1, 11)

    def set_value(self, value: object) -> None:
        self.box.setCurrentIndex(self._values.index(value))


class TextEditor(KnobEditor):
    """The editor for any other type. The model parses the text, and an empty text means the default."""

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
    """A number or a schedule. The user picks a schedule from a menu, and then edits its numbers."""

    def __init__(self, field: FieldInfo, knob: Knob, mark: Scheduled) -> None:
        super().__init__(field, knob)
        self.number.set_value(field.default if isinstance(field.default, float) else (knob.span or (0, 1))[1] / 10)
        self._symbol, self._name = knob.symbol, ""
        self.menu = QMenu(self)
        for form in ("constant", *mark.forms):
            kind = SCHEDULE_KINDS[form.partition(":")[0]]
            self.menu.addAction(kind.menu_item, partial(self._pick, kind))
        chooser = button("", "mdi6.chart-bell-curve-cumulative", tip=f"Schedule for {self.title}")
        chooser.setMenu(self.menu)
        self.number.name.addWidget(chooser)
        self.schedule = ScheduleFields(self.title, mark.clock, self.problem)
        self.schedule.edited.connect(lambda text: self.edited.emit(text, None))
        self.lines.addWidget(self.schedule)

    def set_value(self, value: float | str) -> None:
        self._name = value.partition(":")[0] if isinstance(value, str) else ""
        super().set_value(
            {"average": "1/n", "visits": "1/nᵖ", "inverse-visits": "by visits", "": value}.get(self._name, self._name)
        )
        self.schedule.show_schedule(value)

    def show_present(self, value: float | None) -> None:
        """A step size by visits keeps its line between updates, so that the panel does not jump."""
        by_visits = self._name in ("average", "visits", "inverse-visits") and self._symbol in ("α", "β")
        if value is not None and self._name and not by_visits:
            self.number.move_handle(value)
        if value is None:
            self.schedule.show_present("n counts the updates of each estimate" if by_visits else "")
        else:
            when = "In the last update," if by_visits else "Now"
            self.schedule.show_present(f"{when} {self._symbol} = {format_number(value)}")

    def _pick(self, kind: ScheduleKind) -> None:
        self.edited.emit(kind.initial_text.format(start=self.number.value, end=self.number.value / 10), None)


class ShapingEditor(KnobEditor):
    def __init__(self, field: FieldInfo, knob: Knob) -> None:
        super().__init__(field, knob)
        self.fields = ShapingFields()
        self.fields.edited.connect(self.edited)
        self.setLayout(column(label(self.title, wrap=True), self.fields, self.problem, spacing=2))

    def set_value(self, value: str) -> None:
        self.fields.show_shaping(value)


def knob_editor(field: FieldInfo, knob: Knob) -> KnobEditor:
    if mark := schedule_of(field):
        return ScheduleEditor(field, knob, mark)
    if ShapingText() in field.metadata:
        return ShapingEditor(field, knob)
    if field.annotation is bool:
        return BoolEditor(field, knob)
    if get_origin(field.annotation) is Literal:
        return ChoiceEditor(field, knob)
    return NumberEditor(field, knob) if knob.span else TextEditor(field, knob)


def _choice_title(name: str) -> str:
    if name == "epsilon-greedy":
        return "ε-greedy"
    return ALGORITHMS[name].title if name in ALGORITHMS else name.replace("-", " ")


def _types(annotation: Any) -> list[Any]:
    """An annotation and all the types nested in it."""
    return [annotation, *(part for argument in get_args(annotation) for part in _types(argument))]


class KnobForm(QWidget):
    """Shows a model's main knobs. The others are in a collapsible section titled `more`, unless that is empty.

    An edit calls `apply(changed model, undo text, gesture)`. An `InputError` is shown beside the field.
    """

    def __init__(self, apply: Callable[..., object], more: str = "More", wide: bool = False) -> None:
        super().__init__()
        self.controls: dict[str, KnobEditor] = {}
        self.fold = CollapsibleSection(more)
        self._apply, self._wide = apply, wide
        self._model = FrozenModel()
        self._main = column(spacing=4)
        self.setLayout(column(self._main, self.fold, spacing=2))

    def show_model(self, model: FrozenModel, without: Collection[str] = ()) -> None:
        if type(model) is not type(self._model):
            self._build(type(model))
        self._model = model
        for name, control in self.controls.items():
            control.set_value(getattr(model, name))
            control.problem.say("")
            control.setVisible(name not in (*without, *model.idle_knobs()))

    def show_present(self, values: Mapping[str, float]) -> None:
        for name, control in self.controls.items():
            control.show_present(values.get(name))

    def set_wide(self, wide: bool) -> None:
        """Put each control on one line, or on two. This takes effect at the next `show_model`."""
        if wide != self._wide:
            self._wide, self._model = wide, FrozenModel()

    @property
    def shown_count(self) -> int:
        return 0 if self.isHidden() else sum(not control.isHidden() for control in self.controls.values())

    def set_across(self, across: bool) -> None:
        """Put the main controls side by side, or one under another."""
        share_row(self._main, dict.fromkeys(self.controls.values(), 1), across)

    def _build(self, kind: type[FrozenModel]) -> None:
        for control in self.controls.values():
            control.blockSignals(True)  # a half-typed field would bring the old model back as it loses the focus
            discard(control)
        self.controls, folded = {}, 0
        for name, field, knob in kind.knobs():
            control = self.controls[name] = knob_editor(field, knob)
            control.edited.connect(partial(self._edit, name))
            if self._wide:
                control.put_on_one_line()
            if knob.main or not self.fold.toggle.text():
                self._main.addWidget(control)
            else:
                self.fold.contents.insertWidget(folded, control)
                folded += 1
        self.fold.setVisible(self.fold.contents.count() > 0)

    def _edit(self, name: str, value: object, gesture: object) -> None:
        control = self.controls[name]
        with control.problem.reporting():
            changed = self._model.changed(**{name: value})
            self._apply(changed, f"Change {control.title[0].lower()}{control.title[1:]}", gesture)
