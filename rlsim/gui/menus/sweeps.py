"""What the canvas shows for a planner: its values from V₀ on, beside the last sweep's or beside their greedy policy."""

from functools import partial

from PySide6.QtGui import QActionGroup

from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.widgets.buttons import combo_box, set_items
from rlsim.runs.view_state import SweepBeside

_TITLES = {
    SweepBeside.NOTHING: "Values alone",
    SweepBeside.PREVIOUS: "Beside the last sweep",
    SweepBeside.GREEDY: "Beside the greedy policy",
}
_MOST_STATES_BESIDE = 30  # the numbers of a larger world need the whole canvas


class SweepViewPlugin(Plugin):
    def plug_in(self) -> None:
        group = QActionGroup(self)
        for beside, title in _TITLES.items():
            action = self.commands.add("View/Sweeps", f"sweeps-{beside}", title, partial(self._show_beside, beside))
            group.addAction(action).setCheckable(True)
        self.chooser = combo_box("Sweeps", "What to show beside the planner's values.", "quiet", fit=True)
        self.chooser.activated.connect(lambda index: self._show_beside(list(_TITLES)[index]))
        self.window.workspace.timeline.buttons.insertWidget(0, self.chooser)
        self.session.loaded.connect(self._note_algorithm)
        self.session.optionsChanged.connect(self._follow_algorithm)
        self.session.viewChanged.connect(self._show_choice)
        self._note_algorithm()

    def _show_beside(self, beside: SweepBeside) -> None:
        self.session.change_view(sweep_beside=beside, answer_first=False)

    def _note_algorithm(self) -> None:
        self._plans = self.session.choices[0].algorithm.plans
        self._show_choice()

    def _follow_algorithm(self) -> None:
        """A user who chooses a planner wants to watch it from V₀. A scene keeps the view that it was saved with."""
        planned, mdp = self._plans, self.session.board.mdp
        self._note_algorithm()
        if self._plans != planned:
            small = mdp is not None and mdp.is_map and mdp.live.sum() <= _MOST_STATES_BESIDE
            beside = SweepBeside.PREVIOUS if self._plans and small else SweepBeside.NOTHING
            self.session.change_view(sweep_beside=beside, answer_first=not self._plans)

    def _show_choice(self) -> None:
        beside = self.session.view.sweep_beside
        set_items(self.chooser, {str(each): title for each, title in _TITLES.items()}, str(beside))
        self.chooser.setVisible(self._plans)
        self.commands.menu("View/Sweeps").setEnabled(self._plans)
        self.commands[f"sweeps-{beside}"].setChecked(True)
