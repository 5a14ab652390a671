"""The commands that make and mark homework, and the dialog that shows the marks."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QWidget

from rlsim.api.display.report import Report
from rlsim.core.explanation import TextTable
from rlsim.core.subject import Capability
from rlsim.files.tables.writer import cell_text
from rlsim.gui.policies.board_policy import setup_on_screen
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.widgets.dialogs import ask_open_path, ask_save_path, lay_out_dialog
from rlsim.gui.widgets.labels import ErrorLabel, label, note
from rlsim.gui.widgets.listing_view import ListingView
from rlsim.gui.widgets.progress_dialog import cancellable


class MarksDialog(QDialog):
    def __init__(self, parent: QWidget, marks: Report) -> None:
        super().__init__(parent)
        self._marks = marks
        self.table, self.problem, self.status = ListingView("Marks"), ErrorLabel(), note(marks.notes[0])
        columns, rows = marks.table()
        headings = [column.replace("_", " ") for column in columns]
        cells = [list(map(cell_text, row)) for row in rows]
        # Errors and remarks are long, so they share one column at the end.
        worded = [index for index, column in enumerate(columns) if column in ("error", "remarks")]
        brief = [index for index in range(len(columns)) if index not in worded]
        lines = ((*(row[i] for i in brief), " ".join(row[i] for i in worded).strip()) for row in cells)
        self.table.show_listing(TextTable((*(headings[i] for i in brief), "remarks"), tuple(lines)))
        parts = label(marks.title, "title", wrap=True), self.table, self.status, self.problem
        buttons = lay_out_dialog(self, "Marks", *parts, leave="Close")
        buttons.addButton("Save as CSV…", QDialogButtonBox.ButtonRole.ActionRole).clicked.connect(self.save)
        self.resize(min(1240, parent.width() - 40), min(620, parent.height() - 40))

    def save(self) -> None:
        if path := ask_save_path(self, "Save the marks", "marks.csv", "CSV tables", {".tex": "LaTeX tables"}):
            with self.problem.reporting():
                self._marks.save(path)
                self.problem.say("")
                self.status.setText(f"Saved {path}.")


class HomeworkPlugin(Plugin):
    """The code that makes and marks homework is imported on first use, so that the window starts faster."""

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
