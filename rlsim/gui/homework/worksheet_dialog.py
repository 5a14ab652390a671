"""The form for a worksheet. Typed transitions, the starting table and the sweep order are those of the window."""

from pathlib import Path

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QLineEdit, QWidget

from rlsim.api.homework import KEY_PATH, write_homework
from rlsim.api.world import World
from rlsim.assignments.assignment import Assignment
from rlsim.core.phrases import count_phrase
from rlsim.gui.policies.shown_policy import setup_on_screen, which_board
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.dialogs import lay_out_dialog
from rlsim.gui.widgets.knob_form import KnobForm
from rlsim.gui.widgets.labels import ErrorLabel, accessible, heading, note
from rlsim.gui.widgets.progress_dialog import cancellable

_HOW_TO_TYPE = "To set your own transitions, starting table or sweep order, type them in the Edit menu."


class WorksheetDialog(QDialog):
    """It leaves the window in reach, and takes the world that is on screen when the folder is chosen."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setMinimumWidth(440)
        self._session = session
        self.assignment = Assignment(sweep="in-place" if session.shown_options.order else "synchronous")
        self.title = accessible(QLineEdit(placeholderText="Homework 3", maxLength=200), "Title")
        self.form, self.typed, self.problem = KnobForm(self._change, more="", wide=True), note(), ErrorLabel()
        self.form.show_model(self.assignment)
        parts = heading("Title"), self.title, self.form, self.typed, self.problem
        lay_out_dialog(self, "Worksheet and answer key", *parts).addButton(
            "Save…", QDialogButtonBox.ButtonRole.AcceptRole
        )
        session.optionsChanged.connect(self._say_typed)
        self._say_typed()

    def accept(self) -> None:
        name, _ = QFileDialog.getSaveFileName(
            self, "Name a new folder", self.title.text().replace("/", "-") or "homework"
        )
        if name:
            self.write(Path(name))

    def write(self, folder: Path) -> None:
        """A refusal shows here, and the settings stay to be mended."""
        setup, where = setup_on_screen(self._session), which_board(self._session)
        typed = {key: getattr(self._session.shown_options, key) for key in ("experience", "values", "q", "order")}
        with self.problem.reporting(), cancellable(self, "Writing the worksheets…") as waiting:
            assignment = self.assignment.changed(title=self.title.text().strip(), **typed)
            key = write_homework(World(setup.subject), assignment, folder, waiting.report, waiting.aside)
            said = f"Saved {count_phrase(len(key.answers), 'worksheet')} in {folder / 'students'}"
            said += f", for the task{where}." if where else "."
            self._session.tell(f"{said} Mark them against {folder / KEY_PATH}.", wrong=False)
            super().accept()

    def _change(self, assignment: Assignment, *_: object) -> None:
        self.assignment = assignment
        self.form.show_model(assignment)

    def _say_typed(self) -> None:
        options = self._session.shown_options
        typed = {
            f"your {count_phrase(len(options.experience), 'typed transition')}": options.experience,
            "your starting table": options.values or options.q,
            "your sweep order, if sweeps are in place": options.order,
        }
        taken = [words for words, given in typed.items() if given]
        self.typed.setText(f"It takes {', '.join(taken)}." if taken else _HOW_TO_TYPE)
