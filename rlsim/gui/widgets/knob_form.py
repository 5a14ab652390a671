"""A form that is made from a model's knobs."""

from collections.abc import Callable, Collection
from functools import partial

from PySide6.QtWidgets import QWidget

from rlsim.core.model import FrozenModel
from rlsim.gui.widgets.collapsible import CollapsibleSection
from rlsim.gui.widgets.knob_editors import KnobEditor, knob_editor
from rlsim.gui.widgets.layouts import column, discard


class KnobForm(QWidget):
    """Main knobs are in sight and the rest fold away under the title `more`, if there is one.

    An edit calls `apply(changed model, undo text, gesture)`. If the model or `apply` refuses it with an `InputError`,
    the message shows beside the field.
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

    def set_wide(self, wide: bool) -> None:
        """Whether each control is on one line, from the next `show_model` on."""
        if wide != self._wide:
            self._wide, self._model = wide, FrozenModel()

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
