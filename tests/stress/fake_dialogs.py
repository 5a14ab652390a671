"""Stands in for the boxes that block until they are answered. Every path that it gives is in one scratch folder."""

import shutil
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from unittest.mock import patch

from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QMessageBox

SAMPLES = Path(__file__).parent.parent / "files" / "samples"
Answer = QMessageBox.StandardButton


class RandomAnswers:
    """`discarded` hears each question to which the answer is to lose the changes."""

    def __init__(self, random, folder, discarded):
        self._random, self._folder, self._discarded = random, folder, discarded
        self._numbers, self._planned = count(), []
        shutil.copytree(SAMPLES, folder, dirs_exist_ok=True)
        (folder / "points.csv").write_text("x,y\n0,1\n1,3\n2,4\n")

    @contextmanager
    def standing_in(self):
        stand_ins = (
            (QMessageBox, "exec", lambda box: self._question(box)),
            (QInputDialog, "getItem", lambda *_: ("", False)),  # it never agrees to run a folder of agents
            (QFileDialog, "exec", lambda _: bool(self._planned) or self._answering(False, True, True, True)),
            (QFileDialog, "selectedFiles", lambda dialog: [self._path(self._fitting_new_file(dialog))]),
            (QFileDialog, "getOpenFileName", lambda *asked: (self._path(*self._old_files(asked[-1])), "")),
            (QFileDialog, "getSaveFileName", lambda *_: (self._path("", self.new_path()), "")),
            (QFileDialog, "getExistingDirectory", lambda *_: self._path("", self._folder)),
        )
        with ExitStack() as stack:
            for stand_in in stand_ins:
                stack.enter_context(patch.object(*stand_in))
            yield

    @contextmanager
    def choosing(self, *paths):
        """The next file dialogs get these answers."""
        self._planned = list(paths)
        try:
            yield
        finally:
            self._planned = []

    def new_path(self, suffix=""):
        return self._folder / f"~{next(self._numbers):06}{suffix}"

    def _path(self, *choices):
        return str(self._planned.pop(0) if self._planned else self._answering(*choices))

    def _answering(self, *choices):
        QApplication.processEvents()  # the window carries on behind a box
        return self._random.choice(choices)

    def _question(self, box):
        answer = self._answering(Answer.Save, Answer.Cancel, *[Answer.Discard] * 4)
        if answer == Answer.Discard:
            self._discarded(box.text())
        return answer

    def _old_files(self, kinds):
        """Mostly the latest of the kinds asked for. The only programs among them are the template and a sample."""
        files = sorted((file for file in self._folder.iterdir() if file.is_file()), key=lambda file: file.name)
        fitting = [file for file in files if f"*{file.suffix}" in kinds]
        return "", *fitting[-12:], self._random.choice(fitting or [""]), self._folder / "missing.json"

    def _fitting_new_file(self, dialog):
        return self.new_path(self._random.choice(dialog.nameFilters()).partition("*")[2].rstrip(")"))
