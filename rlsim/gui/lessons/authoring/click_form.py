"""What one click of a scene does: it can speak, uncover, change numbers, run the algorithm and turn a layer."""

from collections.abc import Mapping
from typing import NamedTuple

from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QWidget

from rlsim.core.errors import InputError, error_location
from rlsim.files.number_parser import require_number
from rlsim.gui.widgets.buttons import combo_box, set_items
from rlsim.gui.widgets.labels import accessible, label
from rlsim.gui.widgets.layouts import row
from rlsim.lessons.lesson import ClickerStep

_CHANGES_SHOWN = 2


class ClickChoices(NamedTuple):
    """What the clicks of one scene can choose from. Each maps the key that a file stores to its title."""

    numbers: Mapping[str, str]
    units: Mapping[str, str]
    layers: Mapping[str, str]
    hidden: Mapping[str, str]
    tabs: Mapping[str, str]


class ClickForm(QWidget):
    """Whatever the form has no field for, such as a comparison or a new map, stays as the reveal had it."""

    def __init__(self, reveal: ClickerStep, choices: ClickChoices) -> None:
        super().__init__()
        self._reveal = reveal
        self.text = QLineEdit(reveal.text, placeholderText="Replaces the scene’s text")
        unit, count = next(iter(reveal.run_to.items()), (next(iter(choices.units)), ""))
        self.count = _field("Runs to", str(count), "No run")
        self.unit = _chooser("What the run counts", choices.units, unit)
        numeric = (key for key, value in reveal.changes.items() if isinstance(value, int | float))
        self._keys = [key for key in numeric if key in choices.numbers][:_CHANGES_SHOWN]
        self.changes = [
            (
                _chooser("Number to change", {"": "Nothing", **choices.numbers}, key),
                _field("Its new value", str(reveal.changes.get(key, ""))),
            )
            for key in (*self._keys, *[""] * (_CHANGES_SHOWN - len(self._keys)))
        ]
        self.layer = _chooser("Layer", {"": "The same layer", **choices.layers}, reveal.layer or "")
        self.tab = _chooser("Tab", {"": "The same tab", **choices.tabs}, reveal.panel)
        self.shows = _chooser("Uncovers", {"": "Nothing more", **choices.hidden}, next(iter(reveal.show), ""))
        self.state = _field("State to uncover", reveal.state or "", "Its name")
        form = QFormLayout(self)
        form.setContentsMargins(0, 8, 0, 8)
        form.addRow("Says", accessible(self.text, "What the click says"))
        for (key, value), caption in zip(self.changes, ("Changes", "and"), strict=True):
            form.addRow(caption, row(key, label("to"), value, stretch=(1, 0, 1)))
        form.addRow("Runs to", row(self.count, self.unit, stretch=(1, 1)))
        form.addRow("Turns to", row(self.layer, self.tab, stretch=(1, 1)))
        form.addRow("Uncovers", row(self.shows, label("and all of state"), self.state, stretch=(1, 0, 1)))

    def reveal(self) -> ClickerStep:
        """The click as it is filled in. An `InputError` names the field that is wrong."""
        changes = {key: value for key, value in self._reveal.changes.items() if key not in self._keys}
        for key, value in self.changes:
            if key.currentData():
                changes[key.currentData()] = _number(key.currentText(), value)
        run_to = {self.unit.currentData(): _number("Runs to", self.count)} if self.count.text().strip() else {}
        if any(not isinstance(count, int) or count < 0 for count in run_to.values()):
            raise InputError("Runs to: give a whole number, from 0 up.")
        return self._reveal.changed(
            text=self.text.text().strip(),
            changes=changes,
            run_to=run_to,
            layer=self.layer.currentData() or None,
            panel=self.tab.currentData(),
            show=[*filter(None, [self.shows.currentData()]), *self._reveal.show[1:]],
            state=self.state.text().strip() or None,
        )


def _field(name: str, text: str, hint: str = "") -> QLineEdit:
    return accessible(QLineEdit(text, placeholderText=hint), name)


def _chooser(name: str, titles: Mapping[str, str], current: str) -> QComboBox:
    box = combo_box(name)
    offered = {**titles, current: titles.get(current, current)}  # a file may name one that is not offered
    set_items(box, {str(key): title for key, title in offered.items()}, str(current))
    return box


def _number(name: str, field: QLineEdit) -> float:
    with error_location(name):
        number = require_number(field.text())
    return int(number) if number.is_integer() else number
