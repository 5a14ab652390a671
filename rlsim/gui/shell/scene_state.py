"""The parts of the screen that plugins have a lesson's scenes save."""

from collections.abc import Callable
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal


class ScenePart(NamedTuple):
    """How one key of a saved scene is read from the screen and put back on it."""

    capture: Callable[[], Any]
    restore: Callable[[Any], object]
    needs_run: bool = False  # it is restored only once the scene's run has started
    editable: Callable[[], Any] | None = None  # what the user can edit of it; a change marks the scene as edited


class SceneStateRegistry(QObject):
    """The parts by their keys in `Scene`. Files store the keys and the values, so neither may be a label on screen."""

    restored = Signal(str)  # a part, by its key, has been restored and the run has caught up

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.parts: dict[str, ScenePart] = {}

    def register(self, key: str, part: ScenePart) -> None:
        self.parts[key] = part
