"""A window that edits and saves a world and a lesson until it is killed. Each edit writes its own number into both."""

import os
import time
from random import Random
from unittest.mock import patch

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from rlsim.files.formats.lesson_file import open_lesson
from rlsim.files.importers.open_subject import open_subject
from rlsim.gui.app import launch
from rlsim.gui.files.open_save import WorldFilesPlugin
from rlsim.gui.lessons.open_save import LessonFilesPlugin
from rlsim.gui.session.document import FileStamp
from rlsim.gui.shell.main_window import MainWindow

EDIT_MS = 50


def edit_until_killed(folder, pipe, seed, saving_share):
    """Sends (what, the edit's number, when): first what it has found, and then all that it does."""
    os.environ.update(RLSIM_HOME=str(folder / "home"), RLSIM_WARM="0", QT_QPA_PLATFORM="offscreen")
    run_events = QApplication.exec

    def work():
        window = next(each for each in QApplication.topLevelWidgets() if isinstance(each, MainWindow))
        victim = _EditLoop(window, folder, pipe, Random(seed), saving_share)
        timer = QTimer(interval=EDIT_MS)
        timer.timeout.connect(victim.edit)
        timer.start()
        return run_events()

    # A kill just after a save leaves a copy that is older than its file, and Save then asks before replacing that.
    with (
        patch.object(QApplication, "exec", work),
        patch.object(QMessageBox, "exec", lambda box: QMessageBox.StandardButton.Yes),
    ):
        launch(None)


class _EditLoop:
    def __init__(self, window, folder, pipe, random, saving_share):
        self._pipe, self._random, self._saving_share = pipe, random, saving_share
        self._files, self._lessons = window.plugin(WorldFilesPlugin), window.plugin(LessonFilesPlugin)
        self._document, self._lesson = window.session.document, self._lessons.model
        self._files.switch_to(open_subject(folder / "world.json").subject, FileStamp.of(folder / "world.json"))
        self._lessons.switch_to(open_lesson(folder / "lesson.json"), FileStamp.of(folder / "lesson.json"))
        saved = self._numbers()
        for offer in "recovery", "lesson-recovery":
            if offer in window.banners.shown:
                window.banners.shown[offer].buttons["Recover"].click()
        assert (self._document.path, self._lesson.path) == (folder / "world.json", folder / "lesson.json")
        self._number = min(map(max, saved, self._numbers()))
        window.setUpdatesEnabled(False)
        self._say("found")

    def edit(self):
        self._number += 1
        self._document.edit(self._document.subject.changed(name=str(self._number)), "Edit")
        self._lesson.rename(str(self._number))
        self._say("edited")
        if self._random.random() < self._saving_share:
            self._say("saving")
            assert self._files.save()
            assert self._lessons.save()
            self._say("saved")

    def _numbers(self):
        return int(self._document.subject.name), int(self._lesson.title)

    def _say(self, what):
        self._pipe.send((what, self._number, time.monotonic()))
