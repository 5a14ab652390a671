"""Opening, saving and closing lessons, their shelf in the library, and their recovery after a crash."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QModelIndex, QSize
from PySide6.QtGui import QIcon, QKeySequence

from rlsim.core.errors import InputError
from rlsim.files.formats.lesson_file import is_lesson, lesson_names, lesson_title, open_lesson
from rlsim.gui.files.crash_recovery import RecoveryPlugin
from rlsim.gui.files.importing import ImportPlugin
from rlsim.gui.files.save_plugin import SavePlugin, add_recent_file
from rlsim.gui.lessons.document import LessonDocument
from rlsim.gui.lessons.scenes import ScenesPlugin
from rlsim.gui.lessons.thumbnails import ThumbnailCache
from rlsim.gui.session.background import result_or_error
from rlsim.gui.session.file_document import FileStamp
from rlsim.lessons.lesson import Lesson, Scene

_SHELF_PICTURE = QSize(44, 28)


class LessonFilesPlugin(SavePlugin):
    noun = "lesson"
    model: LessonDocument

    def plug_in(self) -> None:
        self._scenes = self.window.plugin(ScenesPlugin)
        self.model = self._scenes.model
        self._reader = self.session.background()
        self._reader.done.connect(self._receive)
        add = partial(self.commands.add, "Lesson")
        self.commands.menu("Lesson").addSeparator()
        add("new-lesson", "New lesson", lambda: self.switch_to(Lesson()))
        self._needing_one = [
            add("save-lesson", "Save the lesson", self.save),
            add("save-lesson-as", "Save the lesson as…", self.save_as),
            add("close-lesson", "Close the lesson", partial(self.switch_to, None)),
        ]
        self._shelve()
        self.window.plugin(ImportPlugin).openers.append(self._take)
        self.model.changed.connect(self._enable)
        self._enable()

    def open(self, name: str | Path) -> None:
        """One that ships, or a file."""
        path = None if name in lesson_names() else Path(name)
        self._reader.request(lambda: (path and FileStamp.of(path), result_or_error(open_lesson, name)))

    def switch_to(self, lesson: Lesson | None, origin: FileStamp | None = None, modified: bool = False) -> bool:
        """Open another lesson at its first scene, unless the user would rather keep unsaved work."""
        if not self.may_close():
            return False
        if not modified and self._just_saved(origin):
            lesson, origin = self.model.lesson, self.model.origin
        has_scenes = lesson and len(lesson.scenes) > len(lesson.problems)
        # A scene's world with no file of its own has just been asked about, as part of its lesson.
        if (has_scenes or (self._scenes.scene and not self.session.document.path)) and not self._scenes.may_leave():
            return False
        self.model.replace(lesson, origin, modified)
        self.window.pages.setCurrentWidget(self.window.workspace)
        self.model.go_to_scene(self.model.neighbour(1))
        problems = lesson.problems if lesson else []
        kept = f"{len(problems)} of its scenes cannot be shown. They stay in the file when it is saved."
        self.window.banners.post("damaged", " ".join([kept, *problems]) if problems else "")
        return True

    def _take(self, path: Path) -> bool:
        name = str(path) if str(path) in lesson_names() else path
        if taken := is_lesson(name):
            self.open(name)
        return taken

    def _receive(self, answer: tuple[FileStamp | None, Lesson | InputError]) -> None:
        origin, lesson = answer
        if isinstance(lesson, InputError):
            self.session.tell(str(lesson))
        elif self.switch_to(lesson, origin) and origin:
            add_recent_file(origin.path)

    def _shelve(self) -> None:
        library = self.window.workspace.library
        entries = [(lesson_title(name), partial(self.open, name)) for name in lesson_names()]
        self.shelf = library.add_shelf("Lessons", entries, first=True)
        for title, opener in entries:
            for menu in "File/Library/Lessons", "Lesson/Open a lesson":
                self.commands.menu(menu).addAction(title, opener)
        self.commands.add("Help", "tour", lesson_title("tour"), partial(self.open, "tour"))
        self._covers: list[Scene] = []
        self.thumbnails = ThumbnailCache(self.session)
        self.thumbnails.made.connect(self._show_covers)
        library.setIconSize(_SHELF_PICTURE)
        library.expanded.connect(self._fetch_covers)

    def _fetch_covers(self, opened: QModelIndex) -> None:
        """Only when the shelf is first opened, so that the window starts no slower."""
        if opened == self.shelf.index() and not self._covers:
            firsts = (open_lesson(name).scenes[0] for name in lesson_names())
            self._covers = [scene for scene in firsts if isinstance(scene, Scene)]
            self._show_covers()

    def _show_covers(self) -> None:
        for place, scene in enumerate(self._covers):
            if picture := self.thumbnails.of(scene):
                self.shelf.child(place).setIcon(QIcon(picture))

    def _enable(self) -> None:
        """While a scene is on screen, Save's key is the lesson's."""
        for action in self._needing_one:
            action.setEnabled(self.model.lesson is not None)
        order = ("save", "save-lesson") if self.model.current else ("save-lesson", "save")
        self.commands[order[0]].setShortcut(QKeySequence())
        self.commands[order[1]].setShortcuts(QKeySequence.StandardKey.Save)


class LessonRecoveryPlugin(RecoveryPlugin):
    prefix = "lesson-recovery"
    keeper = LessonFilesPlugin

    def read(self, copy: Path) -> tuple[Lesson, str]:
        lesson = open_lesson(copy)
        return lesson, lesson.title or "a lesson"
