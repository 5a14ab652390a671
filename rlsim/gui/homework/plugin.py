"""Setting homework on the open world, and marking what comes back."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog

from rlsim.gui.policies.shown_policy import setup_on_screen
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.widgets.dialogs import ask_open_path
from rlsim.gui.widgets.progress_dialog import cancellable
from rlsim.worlds.world import WorldSpec

if TYPE_CHECKING:
    from rlsim.api.display.report import Report


class HomeworkPlugin(Plugin):
    """Its dialogs are imported on first use, so that they cost the window's start nothing."""

    def plug_in(self) -> None:
        add = self.commands.add
        self._needing_a_world = [
            add("File/Homework", "worksheet", "Make a worksheet and its key…", self.ask_worksheet),
            add("File/Homework", "mark-policies", "Mark policies for this world…", self.ask_policies),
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

    def ask_policies(self) -> None:
        if folder := self._ask_folder():
            self.mark(folder)

    def ask_submissions(self) -> None:
        key = ask_open_path(self.window, "Choose the homework’s key.json", "Keys (*.json)")
        if key and (folder := self._ask_folder()):
            self.mark(folder, key)

    def mark(self, folder: Path, key: Path | None = None) -> None:
        """With no key, the files are policies for the world on screen."""
        from rlsim.api.grade import grade
        from rlsim.api.mark import mark
        from rlsim.gui.homework.marks_dialog import MarksDialog

        self.session.run.pause()
        setup = setup_on_screen(self.session)
        marking = partial(grade, key, folder) if key else partial(mark, setup.subject, folder, seed=setup.options.seed)
        with self.session.reporting(), cancellable(self.window, "Marking…") as waiting:
            marks: Report = waiting.aside(lambda: marking(progress=waiting.report))
            MarksDialog(self.window, marks).show()

    def _ask_folder(self) -> Path | None:
        name = QFileDialog.getExistingDirectory(self.window, "Choose the folder of submissions")
        return Path(name) if name else None

    def _enable(self) -> None:
        for action in self._needing_a_world:
            action.setEnabled(isinstance(self.session.document.subject, WorldSpec))
