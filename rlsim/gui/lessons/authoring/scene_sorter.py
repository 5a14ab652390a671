"""All of a lesson's scenes as thumbnails, to open, rename, reorder and delete."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QSize, Qt
from PySide6.QtGui import QDropEvent, QIcon, QPixmap
from PySide6.QtWidgets import QAbstractItemView, QListView

from rlsim.gui.lessons.document import LessonDocument
from rlsim.gui.lessons.thumbnails import THUMBNAIL_SIZE, ThumbnailCache
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.icons import icon
from rlsim.gui.widgets.labels import plain_tooltip
from rlsim.gui.widgets.listing_view import ROOT, Index
from rlsim.lessons.lesson import DamagedScene, Scene

Role = Qt.ItemDataRole
Flag = Qt.ItemFlag


class SceneListModel(QAbstractListModel):
    def __init__(self, lesson: LessonDocument, session: Session) -> None:
        super().__init__(lesson)
        self._lesson, self._session = lesson, session
        self._scenes = lesson.scenes
        self.thumbnails = ThumbnailCache(session)
        self.thumbnails.made.connect(self._repaint)
        lesson.changed.connect(self._follow)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._scenes)

    def flags(self, index: Index) -> Flag:
        if not index.isValid():
            return Flag.ItemIsDropEnabled
        usual = Flag.ItemIsEnabled | Flag.ItemIsSelectable | Flag.ItemIsDragEnabled | Flag.ItemIsDropEnabled
        return usual | Flag.ItemIsEditable if isinstance(self._scenes[index.row()], Scene) else usual

    def supportedDropActions(self) -> Qt.DropAction:
        return Qt.DropAction.MoveAction

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        scene = self._scenes[index.row()]
        if role == Role.DecorationRole:
            return icon("mdi6.alert-outline") if isinstance(scene, DamagedScene) else self._picture(scene)
        return {
            Role.DisplayRole: f"{index.row() + 1}. {scene.title}",
            Role.EditRole: scene.title,
            Role.ToolTipRole: plain_tooltip(scene.problem if isinstance(scene, DamagedScene) else scene.question),
            Role.SizeHintRole: THUMBNAIL_SIZE + QSize(12, round(46 * self._session.theme.scale)),
        }.get(Role(role))

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if isinstance(scene := self._scenes[index.row()], Scene):
            with self._session.reporting():
                self._lesson.put(index.row(), scene.changed(title=value.strip()), "Rename scene")
        return True

    def _picture(self, scene: Scene) -> QIcon:
        if (picture := self.thumbnails.of(scene)) is None:
            picture = QPixmap(THUMBNAIL_SIZE)
            picture.fill(self._session.theme.window)
        made = QIcon(picture)
        made.addPixmap(picture, QIcon.Mode.Selected)  # rather than a tinted one
        return made

    def _follow(self) -> None:
        old, new = self._scenes, self._lesson.scenes
        self.thumbnails.keep_only(new)
        if len(old) == len(new):
            self._scenes = new
            self._repaint()
        else:
            self.beginResetModel()
            self._scenes = new
            self.endResetModel()

    def _repaint(self) -> None:
        if self._scenes:
            self.dataChanged.emit(self.index(0), self.index(len(self._scenes) - 1))


class SceneSorter(QListView):
    def __init__(self, lesson: LessonDocument, session: Session) -> None:
        super().__init__(spacing=8, wordWrap=True, uniformItemSizes=True)
        self.setAccessibleName("Scenes")
        self.setIconSize(THUMBNAIL_SIZE)
        self._lesson = lesson
        self.scenes = SceneListModel(lesson, session)
        self.setModel(self.scenes)
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setEditTriggers(QAbstractItemView.EditTrigger.EditKeyPressed)
        self.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)

    def move_current(self, to: int) -> None:
        if self.currentIndex().isValid() and to in range(self.scenes.rowCount()):
            self._lesson.move(self.currentIndex().row(), to)
            self.setCurrentIndex(self.scenes.index(to))

    def dropEvent(self, event: QDropEvent) -> None:
        """The scene takes the place of the one that it is dropped on, as one undo step."""
        self.move_current(self.indexAt(event.position().toPoint()).row())
        event.ignore()
