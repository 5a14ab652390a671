"""The forms that say what a study varies along its axis, and what tells a family's curves apart."""

from typing import Any

from PySide6.QtWidgets import QCheckBox, QWidget

from rlsim.core.errors import InputError
from rlsim.files.number_parser import require_number
from rlsim.gui.compare.document import ComparisonDocument
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.buttons import combo_box, set_items
from rlsim.gui.widgets.labels import ErrorLabel, accessible, label
from rlsim.gui.widgets.layouts import column, row
from rlsim.gui.widgets.slider import LineEdit
from rlsim.runs.compare.defaults import usual_family, usual_study, variable_keys
from rlsim.runs.compare.labels import key_title
from rlsim.runs.compare.spec import MAX_VALUES, CurveComparison, ParameterStudy
from rlsim.runs.compare.variants import SEED


class StudyForm(QWidget):
    """Where each algorithm varies its own parameter, the form shows that of the highlighted one."""

    def __init__(self, session: Session, comparisons: ComparisonDocument) -> None:
        super().__init__()
        self._session, self._comparisons, self._row = session, comparisons, 0
        self.parameter = combo_box("Parameter to study", "A parameter of the algorithms, or a key of the world.")
        self.fields = LineEdit("Lowest value"), LineEdit("Highest value"), LineEdit("Number of values")
        self.own = _check_box("Each varies its own", "Highlight an algorithm to choose what it varies.")
        self.final = _check_box("Score the end of a run", "Otherwise the score is the mean over the whole run.")
        self.problem = ErrorLabel()
        low, high, count = self.fields
        count.digits = 5
        top = row(label("Vary"), self.parameter, stretch=(0, 1))
        span = row(label("from"), low, label("to"), high, label("in"), count, label("values"), spacing=4)
        self.setLayout(column(top, span, self.own, self.final, self.problem))
        self.parameter.activated.connect(self._choose)
        self.own.clicked.connect(self._set_own)
        self.final.clicked.connect(lambda final: comparisons.edit_comparison("Change the score", final=final))
        for field in self.fields:
            field.typed.connect(self._set_span)

    def show_comparison(self, comparison: CurveComparison, highlighted: int) -> None:
        self._row = highlighted
        self.setVisible(bool(comparison.studies))
        if not comparison.studies:
            return
        study, texts, subject = comparison.studies[highlighted], self._texts(comparison), self._session.document.subject
        keys = [*variable_keys(texts, subject), study.parameter]
        set_items(self.parameter, {key: key_title(key, texts, subject) for key in keys}, study.parameter)
        for field, value in zip(self.fields, (min(study.values), max(study.values), len(study.values)), strict=True):
            field.show_text(f"{value:g}")
        self.own.setChecked(bool(comparison.own_studies))
        self.own.setVisible(len(comparison.algorithms) > 1 or bool(comparison.own_studies))
        self.final.setChecked(comparison.final)
        self.problem.say("")

    def _texts(self, comparison: CurveComparison) -> tuple[str, ...]:
        """The algorithms that the study on show belongs to."""
        return (comparison.algorithms[self._row],) if comparison.own_studies else comparison.algorithms

    def _with(self, comparison: CurveComparison, study: ParameterStudy) -> CurveComparison:
        own = [study if place == self._row else each for place, each in enumerate(comparison.own_studies)]
        family = None if comparison.family and comparison.family.parameter == study.parameter else comparison.family
        return comparison.changed(study=None if own else study, own_studies=own, family=family)

    def _choose(self, index: int) -> None:
        if current := self._comparisons.comparison:
            key = self.parameter.itemData(index)
            knob = variable_keys(self._texts(current), self._session.document.subject).get(key)
            with self.problem.reporting():
                if knob:
                    changes: dict[str, Any] = {} if current.own_studies else {"log_x": knob.log}
                    edited = self._with(current, usual_study(key, knob))
                    self._comparisons.edit("Choose parameter", comparison=edited, y_range=None, **changes)

    def _set_own(self, own: bool) -> None:
        if current := self._comparisons.comparison:
            with self.problem.reporting():
                self.own.setChecked(not own)  # until the edit is made
                shared = None if own else current.studies[self._row]
                studies = current.studies if own else ()
                self._comparisons.edit(
                    "Change the study", comparison=current.changed(study=shared, own_studies=studies)
                )

    def _set_span(self, _: str) -> None:
        with self.problem.reporting():
            low, high, count = (require_number(field.text()) for field in self.fields)
            if not (count.is_integer() and 2 <= count <= MAX_VALUES):
                raise InputError(f"A study takes from 2 to {MAX_VALUES} values.")
            if not 0 < high - low < float("inf"):
                raise InputError("The range must go from a lower number to a higher one.")
            if (current := self._comparisons.comparison) and current.studies:
                key = current.studies[self._row].parameter
                knob = variable_keys(self._texts(current), self._session.document.subject).get(key)
                edited = self._with(current, usual_study(key, knob, (low, high), int(count)))
                self._comparisons.edit("Change the range", comparison=edited)
                self.problem.say("")


class FamilyForm(QWidget):
    def __init__(self, session: Session, comparisons: ComparisonDocument) -> None:
        super().__init__()
        self._session, self._comparisons = session, comparisons
        self.parameter = combo_box("A curve for each", "Draw a curve for each of several values of this.")
        self.values, self.problem = LineEdit("The value of each curve"), ErrorLabel()
        top = row(label("A curve for each"), self.parameter, stretch=(9, 11))
        self.setLayout(column(top, self.values, self.problem, spacing=4))
        self.parameter.activated.connect(self._choose)
        self.values.typed.connect(self._set_values)

    def show_comparison(self, comparison: CurveComparison) -> None:
        family, texts, subject = comparison.family, comparison.algorithms, self._session.document.subject
        studied, chosen = [study.parameter for study in comparison.studies], family.parameter if family else ""
        keys = [key for key in (*variable_keys(texts, subject), SEED, chosen) if key and key not in studied]
        set_items(self.parameter, {"": "algorithm"} | {key: key_title(key, texts, subject) for key in keys}, chosen)
        self.values.setVisible(family is not None)
        self.values.show_text(", ".join(f"{value:.15g}" for value in family.values) if family else "")
        self.problem.say("")

    def _choose(self, index: int) -> None:
        if current := self._comparisons.comparison:
            key = self.parameter.itemData(index)
            knob = variable_keys(current.algorithms, self._session.document.subject).get(key)
            with self.problem.reporting():
                self._comparisons.edit_comparison("Choose the curves", family=usual_family(key, knob) if key else None)

    def _set_values(self, text: str) -> None:
        if (current := self._comparisons.comparison) and current.family:
            with self.problem.reporting():
                values = [require_number(part) for part in text.replace(",", " ").split()]
                self._comparisons.edit_comparison("Change the curves", family=current.family.changed(values=values))
                self.problem.say("")


def _check_box(text: str, tip: str) -> QCheckBox:
    return accessible(QCheckBox(text), text, tip)
