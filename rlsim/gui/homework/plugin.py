"""The commands that make homework for the open world, and that mark submissions."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from rlsim.core.subject import Capability
from rlsim.gui.policies.board_policy import setup_on_screen
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.widgets.dialogs import ask_open_path
from rlsim.gui.widgets.progress_dialog import cancellable


class HomeworkPlugin(Plugin):
    """The dialogs are imported on first use, so that the window starts faster."""

    def plug_in(self) -> None:
        add = self.commands.add
        self._needing_a_world = [
            add("File/Homework", "worksheet", "Make a worksheet and its key…", self.ask_worksheet),
            add(
                "File/Homework",
                "mark-policies",
                "Mark policies for this world…",
                lambda: self._ask_folder_and_mark(None),
            ),
        ]
        add("File/Homework", "mark-homework", "Mark against a key…", self.ask_submissions)
        self.session.loaded.connect(self._enable)
        self._enable()

    def ask_worksheet(self) -> None:
        from rlsim.gui.homework.worksheet_dialog import WorksheetDialog

        self.session.run.pause()
        dialog = WorksheetDialog(self.window, self.session)
        self.session.loaded.connect(dialog.reject)
        dialog.show()

    def ask_submissions(self) -> None:
        if key := ask_open_path(self.window, "Choose the homework’s key.json", "Keys (*.json)"):
            self._ask_folder_and_mark(key)

    def mark(self, folder: Path, key: Path | None = None) -> None:
        """With no key, the files are policies for the world on screen."""
        from rlsim.api.grade import grade
        from rlsim.api.mark import mark
        from rlsim.gui.homework.marks_dialog import MarksDialog

        self.session.run.pause()
        setup = setup_on_screen(self.session)
        marking = partial(grade, key, folder) if key else partial(mark, setup.subject, folder, seed=setup.options.seed)
        with self.session.reporting(), cancellable(self.window, "Marking…") as waiting:
            marks = waiting.aside(lambda: marking(progress=waiting.report))
            MarksDialog(self.window, marks).show()

    def _ask_folder_and_mark(self, key: Path | None) -> None:
        if name := QFileDialog.getExistingDirectory(self.window, "Choose the folder of submissions"):
            self.mark(Path(name), key)

    def _enable(self) -> None:
        for action in self._needing_a_world:
            action.setEnabled(self.session.document.subject.has(Capability.EXACT_ANSWER))
