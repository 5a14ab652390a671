"""A seeded random user of the real window. It finds its controls by looking, so a new one is tried with no change here.

The seed fixes its choices, but not how far the window's threads have got when it makes them.
"""

import gc
import subprocess
import sys
import threading
import time
import traceback
import weakref
from collections import Counter, deque
from contextlib import contextmanager
from random import Random
from unittest.mock import patch

from PySide6.QtCore import QCoreApplication, QEvent, QThread, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QDialog,
    QGraphicsView,
    QLineEdit,
    QPlainTextEdit,
    QProgressDialog,
    QTabBar,
    QWidget,
)

from rlsim.files.formats.builtin_worlds import builtin, builtin_names
from rlsim.files.formats.lesson_file import lesson_names
from rlsim.gui.canvases.board_view import BoardView
from rlsim.gui.files.import_preview import ImportPreviewDialog
from rlsim.gui.lessons.open_save import LessonFilesPlugin
from rlsim.gui.lessons.scenes import ScenesPlugin
from rlsim.gui.shell.main_window import MainWindow
from tests.stress.edit_ledger import Ledger
from tests.stress.errands import Errands
from tests.stress.fake_dialogs import RandomAnswers
from tests.stress.random_input import TABLES, RandomInput
from tests.stress.reach import features_in_use
from tests.stress.window_invariants import check_window

PATIENCE = 180  # seconds; a cold kernel cache compiles on first use
CONTROLS = QAbstractButton, QAbstractItemView, QAbstractSlider, QComboBox, QLineEdit, QPlainTextEdit, QTabBar, BoardView
EVERYDAY = "play", "step", "step", "back", "stride", "undo", "undo", "redo", "next", "next", "previous"
AUTHORING = "add-scene", "add-scene", "next-scene", "previous-scene", "restore-scene", "delete-scene", "save-lesson"
EXPORT_SECONDS = 20  # then it presses Cancel, since the web page of a long lesson takes many minutes
PARTING_SECONDS = 10  # for a child process to end, once its window has closed
OFFSCREEN_LIMITS = "This plugin does not support"
PAINTED_SHARE = 0.15  # painting is most of an action's cost


class RandomUser:
    def __init__(self, seed):
        self.random = Random(seed)
        self.hands = RandomInput(self.random, self._use_everyday_command)
        self.done, self.reached = Counter(), Counter()
        self.trail = deque(maxlen=25)
        self.raised = []
        self.window = self.ledger = self.folder = self.answers = None
        self._children = []
        self._habits = {
            self._use_canvas: 300,
            self.use_control: 330,
            self._use_everyday_command: 200,
            self._use_menu: 110,
            self._press_key: 30,
            self._mark_edit: 25,
            self._use_lesson_command: 25,
            **Errands(self).weights,
            self._open_lesson: 1.5,
            self._paste: 2,
            self._resize: 2,
            self._close: 0.7,
        }

    @contextmanager
    def seated(self, folder):
        """With a window open. Its child processes, Qt's warnings and every exception on any thread are noted."""

        def begin_child(child, *arguments, begin=subprocess.Popen.__init__, **keys):
            begin(child, *arguments, **keys)
            self._children.append(child)

        self.folder = folder
        self.answers = RandomAnswers(self.random, folder, lambda question: self.ledger.discard(question))
        with (
            self.answers.standing_in(),
            patch.object(subprocess.Popen, "__init__", begin_child),
            patch.object(sys, "excepthook", lambda kind, error, trace: self.raised.append(error)),
            patch.object(threading, "excepthook", lambda caught: self.raised.append(caught.exc_value)),
        ):
            usual_handler = qInstallMessageHandler(self._hear_qt)
            self._open_window()
            try:
                yield self
            finally:
                self.leave()
                qInstallMessageHandler(usual_handler)

    def act(self):
        """One action, which seldom waits for the last to finish. Now and then the window is checked at rest."""
        painted = self.random.random() < PAINTED_SHARE
        if painted != self.window.updatesEnabled():
            self.window.setUpdatesEnabled(painted)
        habit = self.random.choices(list(self._habits), self._habits.values())[0]
        if self.dialogs():
            habit = self._use_dialog
        elif habit.__self__ is not self:
            self._note(habit.__name__)
        impatience = QTimer(interval=1000 * EXPORT_SECONDS)
        impatience.timeout.connect(self._cancel_export)
        impatience.start()
        try:
            habit()
        finally:
            impatience.stop()
        self.done["actions"] += 1
        self._turn()
        if self.random.random() < 0.025:
            self.rest()

    def wait(self, condition=lambda: True):
        """Until the window has done all that it was asked, and the condition holds."""
        scenes, began = self.window.plugin(ScenesPlugin), time.monotonic()
        self._turn()
        while not (scenes.settled and condition()):
            assert time.monotonic() - began < PATIENCE, "the window never came to rest"
            if self.window.session.run.playing:  # a scene may begin its run once its world is ready
                self.window.session.run.pause()
            time.sleep(0.002)
            self._turn()
        self.reached.update(features_in_use(self.window.session.board))

    def rest(self):
        self.window.session.run.pause()
        self.wait()
        check_window(self.window)
        self.ledger.check()
        self.done["checks"] += 1
        gc.collect(1)

    def leave(self):
        """Close the window in whatever state it is, however many times it asks about saving."""
        for dialog in self.dialogs():
            dialog.reject()
        while not self.window.session.closed:
            self.window.close()
        running = [thread for thread in self.window.findChildren(QThread) if thread.isRunning()]
        self._turn()
        self.window.deleteLater()
        self._turn()
        assert not running
        assert not [thread.name for thread in threading.enumerate() if thread.name.startswith("rlsim-")]
        while self._children:
            self._children.pop().wait(PARTING_SECONDS)

    def _cancel_export(self):
        if isinstance(dialog := QApplication.activeModalWidget(), QProgressDialog):
            dialog.cancel()

    def _turn(self):
        QApplication.processEvents()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if self.raised:
            error, self.raised[:] = self.raised[0], []
            raise error

    def _hear_qt(self, kind, context, message):
        if kind not in (QtMsgType.QtDebugMsg, QtMsgType.QtInfoMsg) and not message.startswith(OFFSCREEN_LIMITS):
            self.raised.append(AssertionError(f"Qt warned: {message}\n{''.join(traceback.format_stack(limit=8))}"))

    def _note(self, what):
        self.trail.append(f"{self.window.session.document.title}, {self.window.session.options.algorithms[0]}: {what}")

    def _open_window(self):
        self.window = MainWindow(builtin(self.random.choice(builtin_names())))
        self.ledger = Ledger(self.window, self.folder)
        self.window.resize(1024, 768)
        self.window.show()
        self.window.activateWindow()
        self.done["windows"] += 1

    def dialogs(self):
        return [each for each in QApplication.topLevelWidgets() if isinstance(each, QDialog) and each.isVisible()]

    def _use_dialog(self):
        dialog = QApplication.activeModalWidget() or self.dialogs()[0]
        self.reached["import previews"] += isinstance(dialog, ImportPreviewDialog)
        self.use_control(dialog)

    def _use_canvas(self):
        if (canvas := self.window.workspace.boards.canvas).isVisible():
            self._note("canvas")
            self.hands.use(canvas)
        else:
            self.use_control()

    def use_control(self, within=None):
        seen = [each for each in (within or self.window).findChildren(QWidget) if each.isVisible()]
        controls = [each for each in seen if isinstance(each, CONTROLS) and each.isEnabled()]
        controls += [each.viewport() for each in seen if isinstance(each, QGraphicsView)]
        if controls:
            control = self.random.choice(controls)
            self._note(f"{type(control).__name__} {control.accessibleName() or control.property('text')}")
            self.hands.use(control)

    def _use_everyday_command(self):
        self.trigger(self.window.commands[self.random.choice(EVERYDAY)])

    def _use_lesson_command(self):
        self.trigger(self.window.commands[self.random.choice(AUTHORING)])

    def _mark_edit(self):
        self.done["marks"] += 1
        self._note(name := f"Edit {self.done['marks']}")
        self.ledger.mark(name)

    def _use_menu(self):
        commands = self.window.commands
        name = self.random.choice([*commands.actions, *(path for path in commands.menus if "/" in path)])
        if name in commands.menus:
            self._note(name)
            self.hands.use(commands.menus[name])
        elif name != "quit":
            self.trigger(commands[name])

    def trigger(self, action: QAction):
        if action.isEnabled() and action.isVisible() and not QApplication.activeModalWidget():
            self._note(action.text())
            action.trigger()

    def _press_key(self):
        self._note("key")
        self.hands.press_key(self.window.focusWidget() or self.window)

    def _open_lesson(self):
        lessons = self.window.plugin(LessonFilesPlugin)
        if lessons.model.scenes and self.random.random() < 0.8:
            self._note(f"scene {(place := self.random.randrange(len(lessons.model.scenes)))}")
            self.window.plugin(ScenesPlugin).go_to_scene(place)
        else:
            self._note(name := self.random.choice(lesson_names()))
            lessons.open(name)

    def _paste(self):
        QApplication.clipboard().setText(self.random.choice(TABLES))
        self.trigger(self.window.commands["paste"])

    def _resize(self):
        self.window.resize(*self.random.choice(((1024, 768), (1280, 720), (600, 400))))

    def _close(self):
        self._note("close")
        self.leave()
        self.ledger.check()
        closed = weakref.ref(self.window.session)
        self._open_window()
        gc.collect()
        assert closed() is None, "a closed window's session is still in memory"
