"""The dialog that shows the marks for a folder of submissions."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from rlsim.api.display.report import Report
from rlsim.core.explanation import TextTable
from rlsim.files.tables.writer import cell_text
from rlsim.gui.widgets.dialogs import ask_save_path, lay_out_dialog
from rlsim.gui.widgets.labels import ErrorLabel, label, note
from rlsim.gui.widgets.listing_view import ListingView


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
