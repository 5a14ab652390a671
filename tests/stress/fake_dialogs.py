"""Stands in for the boxes that block until they are answered. Every path that it gives is in one scratch folder."""

import shutil
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from unittest.mock import patch

from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QMessageBox

SAMPLES = Path(__file__).parent.parent / "files" / "samples"
Answer = QMessageBox.StandardButton


@contextmanager
def random_dialog_answers(random, folder, discarded):
    """`discarded` hears each question to which the answer is to lose the changes."""
    shutil.copytree(SAMPLES, folder, dirs_exist_ok=True)
    (folder / "points.csv").write_text("x,y\n0,1\n1,3\n2,4\n")
    numbers = count()

    def answering(*choices):
        QApplication.processEvents()  # the window carries on behind a box
        return random.choice(choices)

    def question(box):
        answer = answering(Answer.Save, Answer.Cancel, *[Answer.Discard] * 4)
        if answer == Answer.Discard:
            discarded(box.text())
        return answer

    def old_file(parent, title, start, kinds):
        """Mostly one of the latest of the kinds asked for. A program is run only if it is the template."""
        files = sorted((file for file in folder.iterdir() if file.is_file()), key=lambda file: file.name)
        fitting = [file for file in files if f"*{file.suffix}" in kinds]
        return str(answering("", *fitting[-12:], random.choice(fitting or [""]), folder / "missing.json")), ""

    def new_file(suffix=""):
        return str(folder / f"~{next(numbers):06}{suffix}")

    def selected(dialog):
        return [new_file(random.choice(dialog.nameFilters()).partition("*")[2].rstrip(")"))]

    stand_ins = (
        (QMessageBox, "exec", question),
        (QInputDialog, "getItem", lambda *_: ("", False)),  # it never agrees to run a folder of agents
        (QFileDialog, "exec", lambda dialog: answering(False, True, True, True)),
        (QFileDialog, "selectedFiles", selected),
        (QFileDialog, "getOpenFileName", old_file),
        (QFileDialog, "getSaveFileName", lambda *_: (answering("", new_file()), "")),
        (QFileDialog, "getExistingDirectory", lambda *_: answering("", str(folder))),
    )
    with ExitStack() as stack:
        for stand_in in stand_ins:
            stack.enter_context(patch.object(*stand_in))
        yield
