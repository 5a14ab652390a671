"""The dialog that makes worksheets. It takes typed transitions, starting values and sweep order from the window."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QFileDialog, QGridLayout, QLineEdit, QWidget

from rlsim.api.homework import KEY_PATH, write_homework
from rlsim.api.world import World
from rlsim.assignments.assignment import Assignment
from rlsim.assignments.questions.catalogue import QUESTIONS, with_questions
from rlsim.core.phrases import count_phrase
from rlsim.gui.policies.board_policy import setup_on_screen, which_board
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.dialogs import LastFolder, lay_out_dialog
from rlsim.gui.widgets.knob_form import KnobForm
from rlsim.gui.widgets.labels import ErrorLabel, accessible, heading, note
from rlsim.gui.widgets.progress_dialog import cancellable

_ROWS = 3
_HOW_TO_TYPE = "To set your own transitions, starting table or sweep order, type them in the Edit menu."


class WorksheetDialog(QDialog):
    """The dialog is not modal. It uses the world that is on screen when the folder is chosen."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setMinimumWidth(560)
        self._session = session
        subject = session.document.subject
        self.assignment = with_questions(Assignment(), subject)
        self.assignment = self.assignment.changed(sweep="in-place" if session.shown_options.order else "synchronous")
        self.questions = {name: QCheckBox(kind.title) for name, kind in QUESTIONS.items()}
        grid = QGridLayout(boxes := QWidget())
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(20)
        for place, (name, box) in enumerate(self.questions.items()):
            box.setChecked(name in (self.assignment.questions or ()))
            box.setEnabled(subject.has(QUESTIONS[name].needs))
            box.toggled.connect(self._choose_questions)
            grid.addWidget(box, place % _ROWS, place // _ROWS)
        self.title = accessible(QLineEdit(placeholderText="Homework 3", maxLength=200), "Title")
        self.form, self.typed, self.problem = KnobForm(self._change, more="", wide=True), note(), ErrorLabel()
        self.form.show_model(self.assignment)
        parts = heading("Title"), self.title, heading("Questions"), boxes, self.form, self.typed, self.problem
        buttons = lay_out_dialog(self, "Worksheet and answer key", *parts)
        buttons.addButton("Save…", QDialogButtonBox.ButtonRole.AcceptRole)
        session.optionsChanged.connect(self._say_typed)
        self._say_typed()

    def accept(self) -> None:
        suggested = self.title.text().replace("/", "-") or "homework"
        name = QFileDialog.getSaveFileName(self, "Name a new folder", LastFolder.within(suggested))[0]
        if folder := LastFolder.remember(name):
            self.write(folder)

    def write(self, folder: Path) -> None:
        """Write the worksheets and the key. After an `InputError`, the dialog shows it and stays open."""
        setup, where = setup_on_screen(self._session), which_board(self._session)
        typed = {key: getattr(self._session.shown_options, key) for key in ("experience", "values", "q", "order")}
        with self.problem.reporting(), cancellable(self, "Writing the worksheets…") as progress:
            assignment = self.assignment.changed(title=self.title.text().strip(), **typed)
            key = write_homework(World(setup.problem.subject), assignment, folder, progress.report, progress.aside)
            message = f"Saved {count_phrase(len(key.answers), 'worksheet')} in {folder / 'students'}"
            message += f", for the task{where}." if where else "."
            self._session.tell(f"{message} Mark them against {folder / KEY_PATH}.", wrong=False)
            super().accept()

    def _change(self, assignment: Assignment, *_: object) -> None:
        self.assignment = assignment
        self.form.show_model(assignment)

    def _choose_questions(self) -> None:
        self._change(
            self.assignment.changed(questions=[name for name, box in self.questions.items() if box.isChecked()])
        )

    def _say_typed(self) -> None:
        options = self._session.shown_options
        typed = {
            f"your {count_phrase(len(options.experience), 'typed transition')}": options.experience,
            "your starting table": options.values or options.q,
            "your sweep order, if sweeps are in place": options.order,
        }
        taken = [words for words, given in typed.items() if given]
        self.typed.setText(f"It takes {', '.join(taken)}." if taken else _HOW_TO_TYPE)
