"""The dialog that shows a table of marks, and saves it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QWidget

from rlsim.api.display.report import Report
from rlsim.core.explanation import TextTable
from rlsim.core.phrases import count_phrase
from rlsim.files.tables.writer import cell_text
from rlsim.gui.widgets.dialogs import LastFolder, ask_save_path, lay_out_dialog
from rlsim.gui.widgets.labels import ErrorLabel, label, note
from rlsim.gui.widgets.listing_view import ListingView

_MAX_NOTES = 14


class MarksDialog(QDialog):
    def __init__(
        self, parent: QWidget, marks: Report, title: str = "Marks", feedback: Callable[[Path], int] | None = None
    ) -> None:
        """`feedback` writes a page for each student into a folder, and returns how many there are."""
        super().__init__(parent)
        self._marks, self._feedback = marks, feedback
        self.table, self.problem, self.status = ListingView(title), ErrorLabel(), note()
        self.notes = note("\n".join(marks.notes[:_MAX_NOTES]))
        summary = marks.summary()
        columns, rows = marks.table() if isinstance(summary, str) else summary
        self.table.show_listing(TextTable(tuple(columns), tuple(tuple(map(cell_text, row)) for row in rows)))
        parts = label(marks.title, "title", wrap=True), self.table, self.notes, self.status, self.problem
        buttons, role = lay_out_dialog(self, title, *parts, leave="Close"), QDialogButtonBox.ButtonRole.ActionRole
        self.status.hide()
        buttons.addButton("Save as CSV…", role).clicked.connect(self.save)
        if feedback:
            buttons.addButton("Save feedback pages…", role).clicked.connect(self.ask_feedback)
        self.resize(min(1240, parent.width() - 40), min(680, parent.height() - 40))

    def save(self) -> None:
        if path := ask_save_path(self, "Save the table", "marks.csv", "CSV tables", {".tex": "LaTeX tables"}):
            with self.problem.reporting():
                self._marks.save(path)
                self._say(f"Saved {path}.")

    def ask_feedback(self) -> None:
        name = QFileDialog.getSaveFileName(self, "Name a new folder", LastFolder.within("feedback"))[0]
        if (folder := LastFolder.remember(name)) and self._feedback:
            with self.problem.reporting():
                self._say(f"Saved {count_phrase(self._feedback(folder), 'page')} in {folder}.")

    def _say(self, text: str) -> None:
        self.problem.say("")
        self.status.setText(text)
        self.status.show()
