"""The tabs under the canvas that follow a run: this update, the selected state, and the moves so far."""

from rlsim.gui.details.experience_panel import ExperiencePanel
from rlsim.gui.details.explanation_panel import ExplanationPanel
from rlsim.gui.details.state_inspector import StateInspector
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.widgets.buttons import action_checkbox, button
from rlsim.gui.widgets.labels import set_role


class DetailsPlugin(Plugin):
    def plug_in(self) -> None:
        session, switch = self.session, self.commands.add_checkable
        tip = "Hold each result back until the next Step, so that the class can work it out."
        predict = switch("Run", "predict", "Predict first", session.composer.set_predict_first, ["Ctrl+D"], tip=tip)
        self._breaks = (
            switch("Run/Pause when", "break-on-update", "The selected state is updated", self._set_breakpoints),
            switch("Run/Pause when", "break-on-change", "The greedy policy changes", self._set_breakpoints),
        )
        self._pause_when = button("Pause when")
        self._pause_when.setMenu(self.commands.menu("Run/Pause when"))
        self.explanation = ExplanationPanel(session)
        self.inspector = StateInspector(session)
        self.experience = ExperiencePanel(session)
        self._tabs = self.window.workspace.tabs
        corner = action_checkbox(predict)
        self._tabs.add("This update", self.explanation, needs_states=False, corner=corner, tab_id="this-update")
        self._tabs.add("State", self.inspector, corner=self._pause_when, tab_id="state")
        self._tabs.add("Experience", self.experience, tab_id="experience", continuous=True)
        workspace, began = self.window.workspace, self.explanation.began
        workspace.make_room_for(self.explanation, self._is_being_read, until=began)
        for panel in self.inspector, self.experience:  # these open on a click, so the canvas must not move
            workspace.make_room_for(panel, lambda: not workspace.boards.underMouse(), until=began)
        self._has_driven = False
        session.selectionChanged.connect(self._follow_selection)
        session.run.driven.connect(self._follow_driving)
        session.loaded.connect(self._begin_again)
        for command in "step", "stride":
            self.commands[command].triggered.connect(self._leave_inspector)

    def _set_breakpoints(self, _: bool) -> None:
        wanted = [action.isChecked() for action in self._breaks]
        self.session.composer.set_breakpoints(*wanted)
        set_role(self._pause_when, "bad" if any(wanted) else "")

    def _is_being_read(self) -> bool:
        """In a hall's large type, an update is read wherever the run stops, and not only after a single step."""
        return self.explanation.is_followed or (self.session.theme.scale > 1 and not self.session.run.playing)

    def _follow_selection(self) -> None:
        if self.session.board.selected is None:
            self._leave_inspector()
        elif self._tabs.current is self.explanation and not self._explains_sweep():
            self._tabs.show_panel(self.inspector)

    def _explains_sweep(self) -> bool:
        """Whether "This update" is showing the selected state's backup."""
        board = self.session.board
        update = board.explanation if board.sweep else None
        return bool(update and update.updated and update.updated.state == board.selected)

    def _leave_inspector(self) -> None:
        if self._tabs.current is self.inspector:
            self._tabs.show_panel(self.explanation)

    def _follow_driving(self) -> None:
        """Only the first move opens the Experience tab, so the user can also drive while watching updates."""
        mdp = self.session.board.mdp
        has_own_table = mdp is not None and mdp.is_bandit
        if not self._has_driven and not has_own_table and not self.session.composer.predict_first:
            self._tabs.show_panel(self.experience)
        self._has_driven = True

    def _begin_again(self) -> None:
        self._has_driven = False
        self._tabs.show_panel(self.explanation)
