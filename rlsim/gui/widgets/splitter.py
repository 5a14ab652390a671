"""Gives a panel more room when its contents overflow, inside a splitter or outside one."""

from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QScrollArea, QSplitter, QWidget

GAP = 10
_SETTLING_MS = 80  # a layout passes through sizes that it does not keep
_MAX_GROWTH = 2


class OverflowResizer(QObject):
    """Makes a `part` outside any splitter taller while the `panel` in it overflows, up to a height of `most()`."""

    def __init__(self, part: QWidget, panel: QWidget, most: Callable[[], int]) -> None:
        super().__init__(part)
        self._part, self._most = part, most
        [self._area] = panel.findChildren(QScrollArea)
        self._due = QTimer(self, singleShot=True, interval=_SETTLING_MS)
        self._due.timeout.connect(self._grow)
        self._area.verticalScrollBar().rangeChanged.connect(lambda: self._due.start())

    def reset_sizes(self) -> None:
        self._part.setMinimumHeight(0)
        self._due.start()

    def _grow(self) -> None:
        if self._area.isVisible() and (most := self._most()) and (overflow := _overflow(self._area)):
            self._part.setMinimumHeight(min(self._part.height() + overflow, most))


def _overflow(area: QScrollArea) -> int:
    QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)  # so that the scroll range is up to date
    return area.verticalScrollBar().maximum()


class AutoSplitter(QSplitter):
    """A part whose contents overflow takes room from the others, unless the user has dragged the handle.

    It keeps that room until `reset_sizes`, so that the canvas does not jump from one update to the next.
    """

    def __init__(self, orientation: Qt.Orientation, *parts: QWidget) -> None:
        super().__init__(orientation, handleWidth=GAP, childrenCollapsible=False)
        for part in parts:
            self.addWidget(part)
        self._default_sizes: list[int] = []  # empty once the user has dragged the handle
        self._watched: dict[QScrollArea, tuple[float, Callable[[], bool]]] = {}
        self._due = QTimer(self, singleShot=True, interval=_SETTLING_MS)
        self._due.timeout.connect(self._make_room)
        self.splitterMoved.connect(lambda: self._default_sizes.clear())

    def share(self, *sizes: int) -> None:
        self._default_sizes = list(sizes)
        self.reset_sizes()

    def reset_sizes(self) -> None:
        if self._default_sizes:
            self.setSizes(self._default_sizes)
            self._due.start()

    def grow_to_fit(self, part: QWidget, most: float, when: Callable[[], bool] = lambda: True) -> None:
        """Let a part grow while its scroll areas overflow, up to the fraction `most` of the splitter."""
        for area in part.findChildren(QScrollArea):
            self._watched[area] = most, when
            area.verticalScrollBar().rangeChanged.connect(self.schedule_fit)

    def schedule_fit(self) -> None:
        if not self._due.isActive():
            self._due.start()

    def _make_room(self) -> None:
        for area, (most, when) in self._watched.items():
            if not (area.isVisible() and when()):
                continue
            overflow, sizes = _overflow(area), self.sizes()
            for index, default in enumerate(self._default_sizes[: self.count()]):
                wanted = round(min(sizes[index] + overflow, most * sum(sizes), _MAX_GROWTH * default))
                if (part := self.widget(index)) and part.isAncestorOf(area) and wanted > sizes[index]:
                    self.setSizes([wanted if each == index else sum(sizes) - wanted for each in range(2)])
                    return
