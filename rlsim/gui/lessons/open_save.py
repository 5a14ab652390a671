"""Opening, saving and closing lessons, their PDF handouts, their place in the library, and crash recovery."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QModelIndex, QSize
from PySide6.QtGui import QIcon, QKeySequence

from rlsim.files.atomic_write import check_writable, write_atomically
from rlsim.files.formats.lesson_file import is_lesson, lesson_names, lesson_title, open_lesson
from rlsim.gui.files.crash_recovery import RecoveryPlugin
from rlsim.gui.files.importing import ImportPlugin
from rlsim.gui.files.save_plugin import SavePlugin, add_recent_file
from rlsim.gui.lessons.document import LessonDocument
from rlsim.gui.lessons.scenes import ScenesPlugin
from rlsim.gui.lessons.thumbnails import ThumbnailCache
from rlsim.gui.session.document import FileStamp
from rlsim.gui.widgets.dialogs import ask_save_path
from rlsim.gui.widgets.progress_dialog import cancellable
from rlsim.gui.workspace.library_tree import LibraryEntry
from rlsim.lessons.lesson import Lesson, Scene

_COVER_SIZE = QSize(44, 28)


class LessonFilesPlugin(SavePlugin):
    noun = "lesson"
    model: LessonDocument

    def plug_in(self) -> None:
        self._scenes = self.window.plugin(ScenesPlugin)
        self.model = self._scenes.model
        self._reader = self.session.background(self._receive)
        add = partial(self.commands.add, "Lesson")
        self.commands.menu("Lesson").addSeparator()
        add("new-lesson", "New lesson", lambda: self.switch_to(Lesson()))
        add("save-lesson", "Save the lesson", self.save)
        add("save-lesson-as", "Save the lesson as…", self.save_as)
        add("close-lesson", "Close the lesson", partial(self.switch_to, None))
        self._add_to_library()
        add = partial(self.commands.add, "Lesson/Hand out")
        add("handout", "Save a handout…", partial(self.save_handout, revealed=False))
        add("handout-answers", "Save a handout with the answers…", partial(self.save_handout, revealed=True))
        self.window.plugin(ImportPlugin).openers.append(self._open_if_lesson)
        self._problems: list[str] = []
        self.model.changed.connect(self._report_damage)
        self.model.changed.connect(self._enable)
        self._enable()

    def open(self, name: str | Path) -> None:
        """Open a built-in lesson by its name, or a file."""
        path = None if name in lesson_names() else Path(name)
        self._reader.request(lambda: (path and FileStamp.of(path), open_lesson(name)))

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
        return True

    def save_handout(self, revealed: bool) -> None:
        from rlsim.drawing.documents.handout import handout_pdf

        self.session.run.pause()
        self.model.gathering.emit()  # so that the scene on screen is printed with its edits
        lesson, name = self.model.lesson, f"{self.model.title} {'answers' if revealed else 'handout'}.pdf"
        if lesson and (path := ask_save_path(self.window, "Save the handout", name, "PDF files")):
            with self.session.reporting(), cancellable(self.window, "Drawing the scenes…") as waiting:
                check_writable(path)
                titled = lesson.model_copy(update={"title": self.model.title})  # which may be the file's name
                handout = handout_pdf(titled, revealed, waiting.report, waiting.aside)
                waiting.report(1)  # Cancel may have been pressed during the last scene
                waiting.aside(partial(write_atomically, path, handout))
                self.session.tell(f"Saved {path}.", wrong=False)

    def _open_if_lesson(self, path: Path) -> bool:
        name = str(path) if str(path) in lesson_names() else path
        if taken := is_lesson(name):
            self.open(name)
        return taken

    def _receive(self, answer: tuple[FileStamp | None, Lesson]) -> None:
        origin, lesson = answer
        if self.switch_to(lesson, origin) and origin:
            add_recent_file(origin.path)

    def _add_to_library(self) -> None:
        library = self.window.workspace.library
        entries = [LibraryEntry(lesson_title(name), partial(self.open, name), name) for name in lesson_names()]
        self.shelf = library.add_shelf("Lessons", entries, first=True)
        for entry in entries:
            for menu in "File/Library/Lessons", "Lesson/Open a lesson":
                self.commands.menu(menu).addAction(entry.title, entry.open)
        self.commands.add("Help", "tour", lesson_title("tour"), partial(self.open, "tour"))
        self._covers: list[Scene] = []
        self.thumbnails = ThumbnailCache(self.session)
        self.thumbnails.made.connect(self._show_covers)
        library.setIconSize(_COVER_SIZE)
        library.expanded.connect(self._fetch_covers)

    def _fetch_covers(self, opened: QModelIndex) -> None:
        """Load the thumbnails when the library's Lessons group is first expanded, so that startup does not wait."""
        if opened == self.shelf.index() and not self._covers:
            firsts = (open_lesson(name).scenes[0] for name in lesson_names())
            self._covers = [scene for scene in firsts if isinstance(scene, Scene)]
            self._show_covers()

    def _show_covers(self) -> None:
        for place, scene in enumerate(self._covers):
            if picture := self.thumbnails.of(scene):
                self.shelf.child(place).setIcon(QIcon(picture))

    def _report_damage(self) -> None:
        """The notice follows the lesson, so it leaves when the last damaged scene is deleted."""
        problems = self.model.lesson.problems if self.model.lesson else []
        if problems != self._problems:
            self._problems = problems
            kept = f"{len(problems)} of its scenes cannot be shown. They stay in the file when it is saved."
            self.window.banners.post("damaged", " ".join([kept, *problems]) if problems else "")

    def _enable(self) -> None:
        """While a scene is on screen, the Save shortcut saves the lesson instead of the world."""
        self.commands.enable(self.model.lesson is not None, "save-lesson", "save-lesson-as", "close-lesson")
        self.commands.enable(self.model.scenes, "handout", "handout-answers")
        order = ("save", "save-lesson") if self.model.current else ("save-lesson", "save")
        self.commands[order[0]].setShortcut(QKeySequence())
        self.commands[order[1]].setShortcuts(QKeySequence.StandardKey.Save)


class LessonRecoveryPlugin(RecoveryPlugin):
    prefix = "lesson-recovery"
    save_plugin = LessonFilesPlugin

    def read(self, copy: Path) -> tuple[Lesson, str]:
        lesson = open_lesson(copy)
        return lesson, lesson.title or "a lesson"
