"""Finding a scene in a long lesson: a menu of its scenes by chapter, and a list of its chapters."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QListView, QListWidget, QMenu, QWidget

from rlsim.gui.lessons.document import LessonDocument
from rlsim.lessons.lesson import chapters

_ALL, _UNNAMED = "All scenes", "Other scenes"


class ContentsMenu(QMenu):
    """It is filled as it opens. Each chapter is a submenu."""

    def __init__(self, lesson: LessonDocument, go_to: Callable[[int], object], parent: QWidget) -> None:
        super().__init__("Go to scene", parent)
        self._lesson, self._go_to = lesson, go_to
        self.aboutToShow.connect(self.fill)

    def fill(self) -> None:
        for old in self.findChildren(QMenu):
            old.deleteLater()
        self.clear()
        scenes = self._lesson.scenes
        for chapter, places in chapters(scenes).items():
            menu = self.addMenu(_plain(chapter)) if chapter else self
            for place in places:
                action = menu.addAction(_plain(scenes[place].title or f"Scene {place + 1}"))
                action.triggered.connect(partial(self._choose, place))
                action.setCheckable(place == self._lesson.place)
                action.setChecked(True)

    def _choose(self, place: int, *_: object) -> None:
        self._go_to(place)


class ChapterList(QListWidget):
    """Narrows a view of the scenes to one chapter. It is hidden while the lesson has no chapters."""

    def __init__(self, lesson: LessonDocument, scenes: QListView) -> None:
        super().__init__()
        self.setAccessibleName("Chapters")
        self.setWordWrap(True)
        self.setSpacing(3)
        self._lesson, self._scenes = lesson, scenes
        self._chapters: list[str] = []
        self.currentRowChanged.connect(self._narrow)
        lesson.changed.connect(self._follow)
        self.hide()

    def _follow(self) -> None:
        if (names := list(chapters(self._lesson.scenes))) != self._chapters:
            self._chapters = names
            self.clear()
            self.addItems([_ALL, *(name or _UNNAMED for name in names)])
            self.setCurrentRow(0)
        self.setVisible(any(names))
        self._narrow()

    def _narrow(self) -> None:
        groups, row = list(chapters(self._lesson.scenes).values()), self.currentRow()
        shown = groups[row - 1] if 0 < row <= len(groups) else range(len(self._lesson.scenes))
        for place in range(len(self._lesson.scenes)):
            self._scenes.setRowHidden(place, place not in shown)
        if shown and self._scenes.currentIndex().isValid() and self._scenes.currentIndex().row() not in shown:
            self._scenes.setCurrentIndex(self._scenes.model().index(shown[0], 0))


def _plain(text: str) -> str:
    """A menu would take an ampersand for the mark of a shortcut."""
    return text.replace("&", "&&")
