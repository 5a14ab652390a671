"""Policies in and out: import one, judge it, roll it out, export it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError, located
from rlsim.files.policy_file import read_policy, write_policy
from rlsim.gui.features.feature import Feature
from rlsim.gui.models.background import refusable
from rlsim.gui.models.judged import policy_in_sight, policy_of
from rlsim.gui.panels.rollouts import RolloutPanel
from rlsim.gui.panels.verdict import VerdictPanel
from rlsim.gui.widgets.buttons import button
from rlsim.gui.widgets.dialogs import ask_open_path, ask_save_path
from rlsim.gui.widgets.waiting import wait_for
from rlsim.mdp.policies import named_choice, policy_from_names
from rlsim.mdp.table import MDP
from rlsim.runs.problem import Problem
from rlsim.runs.snapshot import Snapshot
from rlsim.runs.view import Layer


class Policies(Feature):
    def plug_in(self) -> None:
        session, add, tabs = self.session, self.commands.add, self.window.workspace.tabs
        self.verdict, self.rollouts = VerdictPanel(session), RolloutPanel(session)
        tabs.add("Policy", self.verdict)
        tabs.add("Roll-outs", self.rollouts)
        tip = "Save the policy that the canvas shows as a JSON file: the learned one, or else the exact one."
        self._needing_states = [
            add("Policy", "judge", "Is it optimal?", self.judge, ["Ctrl+J"]),
            add("Policy", "roll-out", "Roll it out", self.roll_out),
            add("Policy", "import-policy", "Import as my policy…", self.ask_import, ["Ctrl+I"]),
            add("Policy", "copy-policy", "Copy the arrows to my policy", self.copy_shown),
            add("Policy", "clear-policy", "Clear my policy", partial(self._paint, dict, "Clear policy")),
            add("File", "export", "&Export policy…", self.export_shown, ["Ctrl+E"], "mdi6.export-variant", tip),
            add("Policy", "export-exact", "Export the exact policy…", partial(self.export, learned=False)),
        ]
        add("Policy", "export-learned", "Export the learned policy…", partial(self.export, learned=True))
        self.verdict.buttons.insertWidget(2, button("Import…", slot=self.ask_import))
        self.window.header.add_action(self.commands["export"])
        self._writer = session.background()
        self._writer.done.connect(self._report)
        session.boardChanged.connect(self._enable)

    def judge(self) -> None:
        self.window.workspace.tabs.show_panel(self.verdict)
        self.verdict.ask()

    def roll_out(self) -> None:
        self.window.workspace.tabs.show_panel(self.rollouts)
        self.rollouts.roll()

    def ask_import(self) -> None:
        if path := ask_open_path(self.window, "Import a policy", "Policies (*.json *.csv *.txt *.xlsx)"):
            self.import_policy(path)

    def import_policy(self, path: Path) -> None:
        with self.session.reporting():
            self._paint(partial(_read, path, self.session.runner.problem), "Import policy")
            self.window.workspace.tabs.show_panel(self.verdict)

    def copy_shown(self) -> None:
        board = self.session.board
        with self.session.reporting():
            policy = policy_of(board, policy_in_sight(board))
            if board.mdp:
                self._paint(partial(_choices, board.mdp, policy), "Copy policy")

    def export_shown(self) -> None:
        self.export(learned=bool(self.session.board.learned) and self.session.view.layer is not Layer.EXACT)

    def export(self, learned: bool) -> None:
        self.session.run.pause()
        snapshot = self.session.board.snapshot if learned else None
        which = f"policy learned by {snapshot.setup.choice.algorithm.title}" if snapshot else "exact optimal policy"
        name = f"{self.session.document.title} {'learned' if snapshot else 'exact'} policy.json"
        if path := ask_save_path(self.window, f"Export the {which}", name, "Policy files"):
            snapshot = snapshot and (self.session.board.snapshot or snapshot)  # the pause has landed meanwhile
            self._writer.request(partial(refusable, _export, path, self.session.runner.problem, snapshot, which))

    def _paint(self, make: Callable[[], object], text: str) -> None:
        """A large world's policy takes seconds to make and to check."""
        subject = self.session.subject
        painted = wait_for(self.window, "Painting the policy…", lambda: subject.changed(policy=make()))
        if self.session.subject is subject:
            self.session.document.edit(painted, text)
            self.session.change_view(layer=Layer.POLICY)

    def _report(self, answer: str | InputError) -> None:
        self.session.tell(str(answer), wrong=isinstance(answer, InputError))

    def _enable(self) -> None:
        for action in self._needing_states:
            action.setEnabled(self.session.board.mdp is not None)
        self.commands["export-learned"].setEnabled(bool(self.session.board.learned))


def _read(path: Path, problem: Problem) -> object:
    policy = read_policy(path, problem.mdp)
    with located(path):
        policy_from_names(problem.mdp, policy)
    return policy


def _choices(mdp: MDP, policy: Floats) -> object:
    choosing = np.flatnonzero(mdp.action_counts > 1).tolist()
    return {mdp.states[state]: named_choice(mdp, policy, state) for state in choosing}


def _export(path: Path, problem: Problem, snapshot: Snapshot | None, which: str) -> str:
    write_policy(path, problem, snapshot)
    return f"Exported the {which} to {path}."
