"""How much a comparison runs: how many seeds, how long each, and in a study over which values."""

from PySide6.QtWidgets import QWidget

from rlsim.algorithms.catalogue import choose
from rlsim.core.errors import InputError
from rlsim.files.numerals import typed_number
from rlsim.gui.models.contests import Contests
from rlsim.gui.widgets.buttons import combo
from rlsim.gui.widgets.labels import Problem, label
from rlsim.gui.widgets.layouts import column, row
from rlsim.gui.widgets.slider import Field, NumberSlider
from rlsim.runs.comparison import Comparison
from rlsim.runs.labels import knob_titles
from rlsim.runs.telling import as_study, studiable, study_of

_MOST_VALUES = 200


class Lengths(QWidget):
    def __init__(self, contests: Contests) -> None:
        super().__init__()
        self._contests = contests
        self._asked: Comparison | None = None
        self.runs = NumberSlider("Runs", (1, 10_000), True, True, "How many seeds each mean is taken over.")
        self.length = NumberSlider("Length", (10, 100_000), True, True, "How long each run is.")
        self.unit = combo("What the length counts")
        for slider in self.runs, self.length:
            slider.put_on_one_line()
        units = row(label("Counted in"), self.unit)
        units.setStretch(0, 9)
        units.setStretch(1, 11)
        self.setLayout(column(self.runs, self.length, units, spacing=4))
        self.runs.edited.connect(self._set_runs)
        self.length.edited.connect(self._set_length)
        self.unit.textActivated.connect(self._set_unit)

    def show_comparison(self, asked: Comparison) -> None:
        self._asked = asked
        self.runs.set_value(asked.runs)
        self.runs.setVisible(not asked.sweeps)
        self.length.set_value(asked.length)
        self.unit.clear()
        self.unit.addItems(["sweeps"] if asked.sweeps else ["episodes", "steps"])
        self.unit.setCurrentText(asked.unit)

    def _set_runs(self, runs: int, gesture: object) -> None:
        with self.runs.problem.reporting():
            self._contests.ask("Change runs", gesture, runs=runs)

    def _set_length(self, length: int, gesture: object) -> None:
        with self.length.problem.reporting():
            self._contests.ask("Change length", gesture, **{self.unit.currentText(): length})

    def _set_unit(self, unit: str) -> None:
        if self._asked:
            self._contests.ask("Change length", **{self._asked.unit: None} | {unit: self._asked.length})


class StudyForm(QWidget):
    def __init__(self, contests: Contests) -> None:
        super().__init__()
        self._contests = contests
        self._asked: Comparison | None = None
        self.parameter = combo("Parameter to study", "Those that all the algorithms have.")
        self.fields = Field("Lowest value"), Field("Highest value"), Field("Number of values")
        self.problem = Problem()
        low, high, count = self.fields
        count.digits = 5
        top = row(label("Vary"), self.parameter)
        top.setStretch(1, 1)
        span = row(label("from"), low, label("to"), high, label("in"), count, label("values"), spacing=4)
        self.setLayout(column(top, span, self.problem))
        self.parameter.activated.connect(self._choose)
        for field in self.fields:
            field.typed.connect(self._set_span)

    def show_comparison(self, asked: Comparison) -> None:
        self._asked = asked
        self.setVisible(asked.study is not None)
        if study := asked.study:
            titles = knob_titles(choose(asked.algorithms[0]).algorithm.parameters)
            self.parameter.clear()
            for key in studiable(asked.algorithms):
                self.parameter.addItem(titles[key], key)
            self.parameter.setCurrentIndex(self.parameter.findData(study.parameter))
            for field, value in zip(
                self.fields, (min(study.values), max(study.values), len(study.values)), strict=True
            ):
                field.show_text(f"{value:g}")
            self.problem.say("")

    def _choose(self, index: int) -> None:
        if self._asked:
            with self.problem.reporting():
                study = as_study(self._asked, self.parameter.itemData(index))
                self._contests.edit("Choose parameter", comparison=study.comparison, log_x=study.log_x)

    def _set_span(self, _: str) -> None:
        with self.problem.reporting():
            low, high, count = (typed_number(field.text()) for field in self.fields)
            if not (count.is_integer() and 2 <= count <= _MOST_VALUES):
                raise InputError(f"A study takes from 2 to {_MOST_VALUES} values.")
            if not 0 < high - low < float("inf"):
                raise InputError("The range must go from a lower number to a higher one.")
            if self._asked and self._asked.study:
                study = study_of(self._asked.algorithms, self._asked.study.parameter, low, high, int(count))
                self._contests.ask("Change the range", study=study)
                self.problem.say("")
