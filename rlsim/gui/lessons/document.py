"""The lesson being edited, its file, and which of its scenes is on screen."""

from pathlib import Path

from PySide6.QtCore import QObject

from rlsim.core.tuples import spliced
from rlsim.files.formats.lesson_file import write_lesson
from rlsim.gui.lessons.scene_edits import Draft
from rlsim.gui.session.document import FileDocument, FileStamp, ReplaceCommand, Writer
from rlsim.lessons.lesson import DamagedScene, Lesson, Scene


class LessonDocument(FileDocument):
    """The lesson has its own undo stack, because turning to another scene clears the world's.

    `changed` is emitted when the lesson changes, and when another scene becomes the current one.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.lesson: Lesson | None = None
        self.place: int | None = None  # the current scene's index; None while something else is on screen
        self.draft: Draft | None = None  # the current scene's edits, until they are put into the lesson

    @property
    def modified(self) -> bool:
        return self.lesson is not self._saved or self.draft is not None

    @property
    def contents(self) -> Lesson | None:
        return self.lesson

    @property
    def title(self) -> str:
        return (self.lesson.title if self.lesson else "") or (self.path.stem if self.path else "Untitled lesson")

    @property
    def scenes(self) -> tuple[Scene | DamagedScene, ...]:
        return self.lesson.scenes if self.lesson else ()

    @property
    def current(self) -> Scene | None:
        scene = None if self.place is None else self.scenes[self.place]
        return scene if isinstance(scene, Scene) else None

    def writer(self) -> Writer:
        lesson, place, scene, draft = self.lesson or Lesson(), self.place, self.current, self.draft

        def write(path: Path) -> None:
            edited = lesson
            if draft and scene and place is not None:  # only a recovery copy is written with a draft still open
                edited = lesson.changed(scenes=spliced(lesson.scenes, place, *draft.to_recover(scene)))
            write_lesson(path, edited)

        return write

    def set_draft(self, draft: Draft | None) -> None:
        if draft or self.draft:
            self.draft = draft
            self.extraKeysChanged.emit()

    def replace(self, lesson: Lesson | None, origin: FileStamp | None = None, modified: bool = False) -> None:
        self.undo_stack.clear()
        self.origin, self._saved = origin, None if modified else lesson
        self._put((lesson, None))
        self.fileChanged.emit()

    def go_to_scene(self, place: int | None) -> None:
        self._put((self.lesson, place))

    def neighbour(self, step: int) -> int | None:
        """The index of the next (1) or previous (-1) scene that is not damaged."""
        begin = (-1 if step > 0 else len(self.scenes)) if self.place is None else self.place
        places = range(begin + step, len(self.scenes) if step > 0 else -1, step)
        return next((place for place in places if isinstance(self.scenes[place], Scene)), None)

    def rename(self, title: str) -> None:
        self._edit("Rename the lesson", self.place, title=title)

    def add(self, scene: Scene, scenes: tuple[Scene | DamagedScene, ...]) -> None:
        """Insert a scene into `scenes`, after the current one or else at the end, and make it current."""
        place = len(self.scenes) if self.place is None else self.place + 1
        self._edit("Add scene", place, scenes=(*scenes[:place], scene, *scenes[place:]))

    def put(self, place: int, scene: Scene, text: str) -> None:
        if scene != self.scenes[place]:
            self._edit(text, self.place, scenes=spliced(self.scenes, place, scene))

    def remove(self, place: int) -> None:
        self._reorder("Delete scene", [each for each in range(len(self.scenes)) if each != place])

    def move(self, place: int, to: int) -> None:
        if to != place and to in range(len(self.scenes)):
            order = list(range(len(self.scenes)))
            order.insert(to, order.pop(place))
            self._reorder("Move scene", order)

    def _reorder(self, text: str, order: list[int]) -> None:
        place = order.index(self.place) if self.place in order else None
        self._edit(text, place, scenes=tuple(self.scenes[each] for each in order))

    def _edit(self, text: str, place: int | None, **changes: object) -> None:
        edited = (self.lesson or Lesson()).changed(**changes)
        ReplaceCommand(text, self._put, (self.lesson, self.place), (edited, place)).push_onto(self.undo_stack)

    def _put(self, state: tuple[Lesson | None, int | None]) -> None:
        self.lesson, self.place = state
        if self.lesson is None and self.path:  # its first scene is undone, but a lesson with a file stays open
            self.lesson = Lesson()
        self.changed.emit()
