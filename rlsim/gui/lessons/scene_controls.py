"""The controls of a presented scene: the few sliders that it offers, its pseudocode and its curve."""

from collections.abc import Collection

from PySide6.QtWidgets import QWidget

from rlsim.core.model import FrozenModel
from rlsim.gui.compare.document import ComparisonDocument
from rlsim.gui.compare.sliders import ComparisonSliders
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.knob_form import KnobForm
from rlsim.gui.widgets.layouts import column, share_row
from rlsim.gui.workspace.curve_panel import CurvePanel
from rlsim.gui.workspace.option_models import SeedOptions
from rlsim.gui.workspace.pseudocode_view import PseudocodeView
from rlsim.lessons.lesson import SceneControl
from rlsim.runs.view_state import Hideable


def knob_models(session: Session) -> tuple[FrozenModel, ...]:
    """What a scene's sliders can belong to: the world, the algorithm and the seed."""
    parameters = session.choices[session.selected_algorithm].parameters
    return session.subject, parameters, SeedOptions(seed=session.shown_options.seed)


def main_knobs(session: Session) -> tuple[str, ...]:
    """The keys of the sliders that a new scene offers."""
    return tuple(key for model in knob_models(session) for key in model.main_slider_keys())


class SceneControlsPanel(QWidget):
    def __init__(self, session: Session, comparisons: ComparisonDocument) -> None:
        super().__init__()
        self._session, self._comparisons = session, comparisons
        self._knobs: Collection[str] = ()
        setters = session.document.edit, session.change_parameters, session.merge_options
        self.forms = [KnobForm(apply, more="") for apply in setters]
        self.pseudocode, self.curve = PseudocodeView(), CurvePanel(session, 0)
        self.curve.setMinimumHeight(200)
        self.compared = ComparisonSliders(comparisons)
        self._parts = *self.forms[:2], self.compared, self.forms[2], self.pseudocode, self.curve
        self._sliders: list[KnobForm | ComparisonSliders] = [*self.forms, self.compared]
        self._box, self._across = column(*self._parts, spacing=4, stretch=(0, 0, 0, 0, 1, 1)), False
        self.setLayout(self._box)
        for signal in session.subjectChanged, session.optionsChanged, session.viewChanged, comparisons.changed:
            signal.connect(self._show_knobs)
        session.boardChanged.connect(self._show_line)

    def offer(self, controls: Collection[SceneControl], knobs: Collection[str], curve: str) -> bool:
        """Show these controls and sliders, and return whether any of them belongs in this panel."""
        self._knobs = knobs
        for form in self.forms:
            form.set_wide(SceneControl.DETAILS_BESIDE in controls)
        self.pseudocode.setVisible(SceneControl.PSEUDOCODE in controls)
        self.curve.setVisible(SceneControl.CURVE in controls)
        if SceneControl.CURVE in controls:
            self.curve.choose(curve)
        self._show_knobs()
        self._show_line()
        return not all(part.isHidden() for part in self._parts)

    @property
    def slider_count(self) -> int:
        return sum(part.shown_count for part in self._sliders)

    def set_across(self, across: bool) -> None:
        """Put the sliders side by side, or one under another."""
        self._across = across
        for part in self._sliders:
            part.set_across(across)
        share_row(self._box, {part: part.shown_count for part in self._sliders}, across)

    def _show_knobs(self) -> None:
        self.compared.offer(self._knobs)
        comparison = self._comparisons.comparison
        knobs = set(self._knobs) - set(comparison.varied if comparison else ())
        for form, model in zip(self.forms, knob_models(self._session), strict=True):
            keys = {name: field.alias or name for name, field, _ in model.knobs()}
            model_hidden = form is self.forms[0] and Hideable.MODEL in self._session.view.hidden
            wanted = {name for name, key in keys.items() if key in knobs}
            if form is self.forms[1] and self._comparisons.spec:  # the algorithms on show are the comparison's
                wanted = set()
            offered = wanted & {"gamma"} if model_hidden else wanted  # the other sliders would give the model away
            form.setVisible(bool(offered))
            if offered:
                form.show_model(model, without=keys.keys() - offered)
        self.set_across(self._across)

    def _show_line(self) -> None:
        if self.forms[1].isVisible():
            self.forms[1].show_present(self._session.present_values)
        if not self.pseudocode.isHidden():
            session, snapshot = self._session, self._session.composer.focus.snapshot
            choices = snapshot.setup.choices if snapshot and session.composer.highlighted else session.choices
            explanation = session.explanation
            self.pseudocode.show_algorithm(choices[session.selected_algorithm], session.theme)
            self.pseudocode.point_at(explanation.line if explanation else None)
