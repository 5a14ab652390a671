"""Thumbnails of scenes, which are prepared one at a time in the background."""

from PySide6.QtCore import QObject, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPixmap

from rlsim.core.errors import InputError
from rlsim.drawing.board import Board
from rlsim.drawing.documents.offscreen_scene import saved_board
from rlsim.drawing.painter import painter_for
from rlsim.drawing.theme import Theme
from rlsim.files.formats.lesson_file import subject_of
from rlsim.gui.session.session import Session
from rlsim.lessons.lesson import Scene

THUMBNAIL_SIZE = QSize(240, 150)
_DRAWN_LARGER = 3  # it is drawn larger and scaled down, since painters omit detail at this size


class ThumbnailCache(QObject):
    """A thumbnail shows its scene as it opens, so it never gives away a hidden answer."""

    made = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._pictures: dict[int, tuple[Scene, QPixmap | None]] = {}  # by id(scene), so the scene is kept alive here
        self._worker = session.background(self._paint)

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def of(self, scene: Scene) -> QPixmap | None:
        """The scene's thumbnail, or None if it is not ready. `made` is emitted when it is."""
        picture = self._pictures.setdefault(id(scene), (scene, None))[1]
        self._start_next()
        return picture

    def keep_only(self, scenes: tuple[object, ...]) -> None:
        self._pictures = {key: self._pictures[key] for key in map(id, scenes) if key in self._pictures}

    def _start_next(self) -> None:
        scene = next((scene for scene, picture in self._pictures.values() if picture is None), None)
        if scene and not self.busy:
            self._worker.request(lambda: (scene, _board(scene)))

    def _paint(self, answer: tuple[Scene, Board]) -> None:
        self._pictures[id(answer[0])] = answer[0], _picture(answer[1], self._session.theme.scaled(1))
        self.made.emit()
        self._start_next()


def _board(scene: Scene) -> Board:
    try:
        return saved_board(scene, scene.opening_view)
    except InputError:  # a world with faults is drawn without a run
        return Board(subject_of(scene), view=scene.opening_view)


def _picture(board: Board, theme: Theme) -> QPixmap:
    picture = QPixmap(THUMBNAIL_SIZE * _DRAWN_LARGER)
    picture.fill(theme.panel)
    with QPainter(picture) as qpainter:
        qpainter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter_for(board.subject).paint(qpainter, QRectF(picture.rect()), board, theme)
    return picture.scaled(THUMBNAIL_SIZE * 2, mode=Qt.TransformationMode.SmoothTransformation)
