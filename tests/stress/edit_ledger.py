"""An account of the random user's edits, kept apart from the window's, to find any that is lost without a choice."""

import re

from rlsim.core.errors import InputError
from rlsim.files.formats.lesson_file import subject_of
from rlsim.gui.lessons.open_save import LessonFilesPlugin
from rlsim.lessons.lesson import Scene
from tests.stress.window_invariants import gives_no_table

_DROPPING = "Delete scene", "Restore the scene", "Update scene"


class Ledger:
    """An edit is marked by giving the world a name of its own, which is then looked for in the files' bytes.

    A mark is struck off when the user replaces it: by another edit, Undo, Redo, Discard, or a command on its scene.
    """

    def __init__(self, window, folder):
        self.marks = set()
        self._session, self._folder = window.session, folder
        self._document, self._lesson = window.session.document, window.plugin(LessonFilesPlugin).model
        self._on_screen, self._in_lesson, self._steps = None, set(), 0
        self._document.undo_stack.indexChanged.connect(self._follow_world)
        self._session.loaded.connect(self._follow_world_opened)
        self._lesson.undo_stack.indexChanged.connect(self._follow_lesson)

    def mark(self, name):
        self._document.edit(self._session.subject.changed(name=name), "Mark")
        self.marks.add(name)

    def discard(self, question):
        if self._lesson.title in question:
            self.marks -= self._scene_names()
        if self._document.title in question:
            self.marks.discard(_mark_of(self._document.subject))

    def check(self):
        """Each mark is in a file, or in the recovery copy of something that closing asks about."""
        if gives_no_table(self._document.subject):  # its last recovery copy stands until it does
            return
        refusals = []
        for model in self._document, self._lesson:
            (copy := self._folder / f"copy of {type(model).__name__}").unlink(missing_ok=True)
            if self.marks and model.modified and not self._session.closed:
                try:
                    model.writer()(copy)
                except InputError as error:
                    refusals.append(str(error))
        kept = b"".join(
            file.read_bytes() for file in self._folder.iterdir() if file.suffix in ("", ".json") and file.is_file()
        )
        lost = [mark for mark in self.marks if not re.search(f'"{mark}[" ]'.encode(), kept)]
        assert not lost, f"these edits were lost: {lost}. {refusals}"

    def _scene_names(self):
        return {_mark_of(subject_of(scene)) for scene in self._lesson.scenes if isinstance(scene, Scene)}

    def _follow_world_opened(self):
        self._on_screen = _mark_of(self._document.subject)

    def _follow_world(self):
        if _mark_of(self._document.subject) != self._on_screen:
            self.marks.discard(self._on_screen)
            self._follow_world_opened()

    def _follow_lesson(self, steps):
        stack, names = self._lesson.undo_stack, self._scene_names()
        if stack.count() and (steps < self._steps or stack.undoText() in _DROPPING):
            self.marks -= self._in_lesson - names
        self._in_lesson, self._steps = names, steps


def _mark_of(subject):
    """A world in Python is saved with its keys after its name."""
    return subject.name.partition(" (")[0]
