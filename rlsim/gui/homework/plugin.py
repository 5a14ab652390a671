"""The commands that make, check and mark homework."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtWidgets import QInputDialog

import rlsim
from rlsim.algorithms.catalogue import ALGORITHMS
from rlsim.api.display.report import Report
from rlsim.core.subject import Capability
from rlsim.gui.homework.marks_dialog import MarksDialog
from rlsim.gui.policies.board_policy import setup_on_screen
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.widgets.dialogs import ask_folder, ask_open_path
from rlsim.gui.widgets.progress_dialog import cancellable
from rlsim.runs.user_agent.check import LINEAR, TABULAR

Marks = TypeVar("Marks", bound=Report)

_CONSENT = (
    "Every Python file in this folder will be run, and can do all that you can.\n"
    "To go on, choose the algorithm that they should agree with."
)


class HomeworkPlugin(Plugin):
    """The code that makes and marks homework is imported on first use, so that the window starts faster."""

    def plug_in(self) -> None:
        add = partial(self.commands.add, "File/Homework")
        self._worksheet = add("worksheet", "Make a worksheet and its key…", self.ask_worksheet)
        add("check-answers", "Check my answer file…", self.ask_answers)
        add("mark-homework", "Mark a folder against a key…", partial(self.ask_submissions, zipped=False))
        add("mark-zip", "Mark a zip archive against a key…", partial(self.ask_submissions, zipped=True))
        self._needing_a_world = [
            add("mark-policies", "Mark policies for this world…", self.ask_policies),
            add("mark-agents", "Run and check a folder of agents…", self.ask_agents),
        ]
        self.session.loaded.connect(self._enable)
        self._enable()

    def ask_worksheet(self) -> None:
        from rlsim.gui.homework.worksheet_dialog import WorksheetDialog

        self.session.run.pause()
        dialog = WorksheetDialog(self.window, self.session)
        self.session.loaded.connect(dialog.reject)
        dialog.show()

    def ask_answers(self) -> None:
        if file := ask_open_path(self.window, "Choose your answer file", "Answers (*.xlsx *.json *.csv *.txt)"):
            with self.session.reporting():
                MarksDialog(self.window, rlsim.check_answers(file), "Your answer file").show()

    def ask_submissions(self, zipped: bool) -> None:
        if key := ask_open_path(self.window, "Choose the homework’s key.json", "Keys (*.json)"):
            ask = partial(ask_open_path, kinds="Zip archives (*.zip)") if zipped else ask_folder
            if submissions := ask(self.window, "Choose the submissions"):
                self.mark(submissions, key)

    def ask_policies(self) -> None:
        if folder := ask_folder(self.window, "Choose the folder of policies"):
            self.mark(folder)

    def ask_agents(self) -> None:
        if folder := ask_folder(self.window, "Choose the folder of agents"):
            setup = setup_on_screen(self.session)
            names = {ALGORITHMS[name].title: name for name in (LINEAR if setup.problem.simulator else TABULAR)}
            title, agreed = QInputDialog.getItem(self.window, "Run these agents?", _CONSENT, list(names), 0, False)
            check = partial(rlsim.check_agents, setup.subject, folder, seed=setup.options.seed)
            if agreed and (marks := self._wait_for(partial(check, names[title]))):
                MarksDialog(self.window, marks).show()

    def mark(self, submissions: Path, key: Path | None = None) -> None:
        """With no key, the files are policies for the world on screen."""
        if key is None:
            setup = setup_on_screen(self.session)
            if marks := self._wait_for(
                partial(rlsim.mark, setup.problem.subject, submissions, seed=setup.options.seed)
            ):
                MarksDialog(self.window, marks).show()
        elif grades := self._wait_for(partial(rlsim.grade, key, submissions)):
            MarksDialog(self.window, grades, feedback=grades.save_feedback).show()

    def _wait_for(self, marking: Callable[..., Marks]) -> Marks | None:
        """The marks, or None after Cancel or an error."""
        self.session.run.pause()
        with self.session.reporting(), cancellable(self.window, "Marking…") as waiting:
            return waiting.aside(lambda: marking(progress=waiting.report))
        return None

    def _enable(self) -> None:
        subject = self.session.document.subject
        self._worksheet.setEnabled(subject.has(Capability.EXACT_ANSWER) or subject.has(Capability.LOSS))
        for action in self._needing_a_world:
            action.setEnabled(subject.has(Capability.EXACT_ANSWER))
