"""The switch and the slider that show the exact answer with only so many steps left."""

from PySide6.QtWidgets import QCheckBox, QLayout, QWidget

from rlsim.core.errors import InputError
from rlsim.core.subject import Capability
from rlsim.drawing.horizon import MAX_STEPS_SHOWN, longest_horizon
from rlsim.drawing.painter import painter_for
from rlsim.drawing.visibility import visible_data
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.labels import accessible, label
from rlsim.gui.widgets.layouts import column, container, row
from rlsim.gui.widgets.slider import NumberSlider
from rlsim.runs.view_state import BoardLayer

_TIP = "Show the exact values and best actions when only so many steps are left. Learners are not affected."
_FIRST_STEPS = 10


class HorizonControl(QWidget):
    """It holds the slider. The switch goes in `switch_place`, so it can be folded away while the slider is in use."""

    def __init__(self, session: Session, switch_place: QLayout) -> None:
        super().__init__()
        self._session = session
        self.switch = accessible(QCheckBox(), "Finite horizon", _TIP)
        self.slider = NumberSlider("Steps left", (1, MAX_STEPS_SHOWN), True, True)
        self.slider.set_value(_FIRST_STEPS)
        self.switch_row = container(row(label("Finite horizon", wrap=True), self.switch, stretch=[1]))
        self.setLayout(column(self.slider))
        self.switch.clicked.connect(self._switch)
        self.slider.edited.connect(self._slide)
        session.composer.changed.connect(self._refresh)
        session.viewChanged.connect(self._refresh)
        switch_place.addWidget(self.switch_row)
        self._refresh()

    def _refresh(self) -> None:
        board = self._session.board
        steps, longest = board.view.steps_left, longest_horizon(board.mdp) if board.mdp else None
        has_answer = board.subject.has(Capability.TABLE) and BoardLayer.EXACT in painter_for(board.subject).layers
        if not has_answer or longest is not None:  # while a world is being solved, the control stays as it is
            for part in (self, self.switch_row):
                part.setVisible(bool(has_answer and longest))
        self.switch.setChecked(steps is not None)
        self.slider.setVisible(steps is not None)
        if steps is not None and (shown := min(steps, longest or steps)) != self.slider.value:
            self.slider.set_value(shown)

    def _switch(self, on: bool) -> None:
        if on:
            self._show(int(self.slider.value))
        else:
            self._session.change_view(steps_left=None)

    def _slide(self, steps: float, gesture: object) -> None:
        mdp = self._session.board.mdp
        longest = longest_horizon(mdp) if mdp else MAX_STEPS_SHOWN
        with self.slider.problem.reporting():
            if not 1 <= steps <= longest:
                raise InputError(f"Choose from 1 to {longest:,}. For more, use rlsim solve --horizon.")
            self._show(int(steps))

    def _show(self, steps: int) -> None:
        """If the canvas shows what a run has learned, it turns to the exact answer."""
        board = self._session.board
        is_exact = board.mdp is None or visible_data(board).is_exact
        self._session.change_view(steps_left=steps, layer=board.view.layer if is_exact else BoardLayer.EXACT)
