"""A window with the features of teaching at hand."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from rlsim.files.formats.lesson_file import FORMAT, lesson_from_data, open_lesson
from rlsim.gui.compare.plugin import ComparePlugin
from rlsim.gui.lessons.authoring.plugin import AuthoringPlugin
from rlsim.gui.lessons.open_save import LessonFilesPlugin
from rlsim.gui.lessons.polls import PollsPlugin
from rlsim.gui.lessons.presenting.navigation import SceneNavigationPlugin
from rlsim.gui.lessons.presenting.plugin import PresentationPlugin
from rlsim.gui.lessons.scenes import ScenesPlugin

Key = Qt.Key


def scene(title="A scene", world="toy-grid", algorithm="q-learning", **keys):
    return {"title": title, "world": world, "options": {"algorithms": [algorithm]}, **keys}


class Classroom:
    def __init__(self, window, qtbot):
        self.window, self.session, self._qtbot = window, window.session, qtbot
        self.lessons, self.scenes, self.clicking, self.polling, self.presenting, self.authoring, self.comparing = map(
            window.plugin,
            (
                LessonFilesPlugin,
                ScenesPlugin,
                SceneNavigationPlugin,
                PollsPlugin,
                PresentationPlugin,
                AuthoringPlugin,
                ComparePlugin,
            ),
        )
        self.model = self.lessons.model
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)

    @property
    def board(self):
        return self.session.board

    @property
    def titles(self):
        return [each.title for each in self.model.scenes]

    @property
    def words(self):
        return self.presenting.band.script.text

    def open(self, *scenes):
        """A shipped lesson by its name, or some scenes as data."""
        shipped = isinstance(scenes[0], str)
        self.lessons.switch_to(
            open_lesson(scenes[0]) if shipped else lesson_from_data({"format": FORMAT, "scenes": list(scenes)})
        )
        self.settle()

    def do(self, *commands):
        for command in commands:
            assert self.window.commands[command].isEnabled(), command
            self.window.commands[command].trigger()
            self.settle()

    def press(self, *keys, modifier=Qt.KeyboardModifier.NoModifier):
        for key in keys:
            QTest.keyClick(self.window.focusWidget() or self.window, key, modifier)
            self.settle()

    def edit(self, **keys):
        self.session.document.edit(self.session.document.subject.changed(**keys), "Edit")
        self.settle()

    def settle(self):
        for _ in range(2):  # the layout follows a turn later
            self._qtbot.waitUntil(lambda: self.scenes.settled and self.polling.settled, timeout=120_000)
            self._qtbot.wait(1)
