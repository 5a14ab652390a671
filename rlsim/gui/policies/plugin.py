"""The Policy menu: import, check, roll out and export a policy."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError, error_location
from rlsim.core.subject import Capability
from rlsim.files.atomic_write import write_atomically
from rlsim.files.formats.function_policy_file import function_policy_text
from rlsim.files.formats.policy_file import policy_text, read_policy
from rlsim.gui.policies.board_policy import ShownPolicy, learned_name, shown_policy, table_of, which_board
from rlsim.gui.policies.optimality_panel import OptimalityPanel
from rlsim.gui.policies.rollout_panel import RolloutPanel
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.widgets.buttons import button
from rlsim.gui.widgets.dialogs import ask_open_path, ask_save_path
from rlsim.gui.widgets.progress_dialog import wait_for
from rlsim.mdp.policies import named_policy, policy_from_names
from rlsim.mdp.table import MDP
from rlsim.runs.snapshot import Snapshot
from rlsim.runs.view_state import BoardLayer


class PoliciesPlugin(Plugin):
    def plug_in(self) -> None:
        session, add, tabs = self.session, self.commands.add, self.window.workspace.tabs
        self.verdict, self.rollouts = OptimalityPanel(session), RolloutPanel(session)
        tabs.add("Policy", self.verdict, tab_id="policy")
        tabs.add("Roll-outs", self.rollouts, tab_id="roll-outs")
        tip = "Save the policy that the canvas shows as a JSON file: the learned one, the exact one or your own."
        self._needing_states = [
            add("Policy", "judge", "Is it optimal?", self.judge, ["Ctrl+J"]),
            add("Policy", "roll-out", "Roll it out", self.roll_out),
            add("Policy", "import-policy", "Import as my policy…", self.ask_import, ["Ctrl+I"]),
            add("Policy", "copy-policy", "Copy the arrows to my policy", self.copy_shown),
            add("Policy", "clear-policy", "Clear my policy", partial(self._paint, dict, "Clear policy")),
            add("File", "export", "&Export policy…", lambda: self.export(), ["Ctrl+E"], "mdi6.export-variant", tip),
            add("Policy", "export-exact", "Export the exact policy…", partial(self.export, BoardLayer.EXACT)),
        ]
        add("Policy", "export-learned", "Export the learned policy…", partial(self.export, BoardLayer.VALUES))
        self.verdict.buttons.insertWidget(2, button("Import…", slot=self.ask_import))
        self.window.header.add_action(self.commands["export"])
        self._writer = session.background(partial(session.tell, wrong=False))
        session.boardChanged.connect(self._enable)
        self.window.scene_state.restored.connect(self._roll_out_for_scene)

    def judge(self) -> None:
        self.window.workspace.tabs.show_panel(self.verdict)
        self.verdict.ask()

    def roll_out(self) -> None:
        self.window.workspace.tabs.show_panel(self.rollouts)
        self.rollouts.roll()

    def ask_import(self) -> None:
        if path := ask_open_path(self.window, "Import a policy", "Policies (*.json *.csv *.txt *.xlsx *.npy)"):
            self.import_policy(path)

    def import_policy(self, path: Path) -> None:
        with self.session.reporting():
            self._paint(partial(_read, path, table_of(self.session.board)), "Import policy")
            self.window.workspace.tabs.show_panel(self.verdict)

    def copy_shown(self) -> None:
        with self.session.reporting():
            found = self._shown()
            said = f"Copied {found.name}{which_board(self.session)} to My policy."
            self._paint(partial(_choices, found.answer.mdp, found.answer.policy), "Copy policy")
            self.session.tell(said, wrong=False)

    def export(self, layer: BoardLayer | None = None) -> None:
        """Export the policy that the canvas shows, or that it would show on another layer."""
        self.session.run.pause()
        with self.session.reporting():
            if self.session.subject.has(Capability.OBSERVATIONS):
                self._export_function()
                return
            found = self._shown(layer)
            name = f"{self.session.document.title} {found.kind} policy.json"
            if path := ask_save_path(self.window, f"Export {found.name}", name, "Policy files"):
                found = self._shown(layer)  # the pause has taken effect meanwhile
                self._writer.request(partial(_export, path, found, which_board(self.session)))

    def _export_function(self) -> None:
        """A continuous world's policy is the function that its run has learned."""
        if path := ask_save_path(
            self.window, "Export the policy", f"{self.session.document.title} policy.json", "Policy files"
        ):
            board = self.session.composer.focus  # the pause has taken effect meanwhile
            if board.predicting:
                raise InputError("Predict first is holding back this update’s result. Press Step to show it.")
            if board.snapshot:
                self._writer.request(partial(_export_function, path, board.snapshot, which_board(self.session)))

    def _shown(self, layer: BoardLayer | None = None) -> ShownPolicy:
        if not self.window.workspace.boards.isVisible():
            raise InputError("No policy is on screen. Go back to the canvas, or to Side by side, first.")
        board = self.session.composer.focus
        if layer:  # with no run, the exact answer is the optimum even where the algorithm predicts
            snapshot = None if layer is BoardLayer.EXACT else board.snapshot
            board = replace(board, view=board.view.changed(layer=layer), snapshot=snapshot)
        return shown_policy(self.session, board)

    def _paint(self, make: Callable[[], object], text: str) -> None:
        """Replace My policy. This runs off the GUI thread, since it takes seconds on a large world."""
        subject = self.session.subject
        painted = wait_for(self.window, "Painting the policy…", lambda: subject.changed(policy=make()))
        if self.session.subject is subject:
            self.session.document.edit(painted, text)
            self.session.change_view(layer=BoardLayer.POLICY)

    def _roll_out_for_scene(self, key: str) -> None:
        if key == "panel" and self.window.workspace.tabs.current is self.rollouts:
            self.rollouts.roll()

    def _enable(self) -> None:
        for action in self._needing_states:
            action.setEnabled(self.session.composer.focus.mdp is not None)
        board = self.session.composer.focus
        has_function = bool(board.snapshot and board.snapshot.function and board.snapshot.counts.ticks)
        self.commands["export"].setEnabled(board.mdp is not None or has_function)
        self.commands["export-learned"].setEnabled(bool(board.learned) or has_function)


def _read(path: Path, mdp: MDP) -> object:
    policy = read_policy(path, mdp)
    with error_location(path):
        policy_from_names(mdp, policy)
    return policy


def _choices(mdp: MDP, policy: Floats) -> object:
    return named_policy(mdp, policy, mdp.action_counts > 1)


def _export_function(path: Path, snapshot: Snapshot, where: str) -> str:
    write_atomically(path, function_policy_text(snapshot))
    return f"Exported {learned_name(snapshot)}{where} to {path}."


def _export(path: Path, found: ShownPolicy, where: str) -> str:
    write_atomically(path, policy_text(found.answer, found.with_values))
    return f"Exported {found.name}{where}{'' if found.with_values else ', without values,'} to {path}."
