"""The main page: the world on the left, the canvas and its tabs in the centre, the algorithm on the right."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, SignalInstance
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from rlsim.gui.session.session import Session
from rlsim.gui.widgets.layouts import card, column, container, row, scroll_area
from rlsim.gui.widgets.splitter import GAP, AutoSplitter
from rlsim.gui.workspace.algorithm_panel import AlgorithmPanel
from rlsim.gui.workspace.board_area import BoardArea
from rlsim.gui.workspace.curve_panel import CurveColumn
from rlsim.gui.workspace.detail_tabs import DetailTabs
from rlsim.gui.workspace.layer_bar import LayerBar
from rlsim.gui.workspace.library_tree import LibraryTree
from rlsim.gui.workspace.throttled_panel import ThrottledPanel
from rlsim.gui.workspace.timeline_bar import TimelineBar
from rlsim.gui.workspace.world_editor_panel import WorldEditorPanel

_MAX_DETAILS, _MAX_ALGORITHM = 0.58, 0.8  # as shares of the height
_UNLIMITED = 2**24 - 1  # Qt's largest size


class Workspace(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.boards = BoardArea(session)
        self.world = WorldEditorPanel(session, self.boards)
        self.library = LibraryTree("the library")
        self.layers, self.timeline, self.tabs = LayerBar(session), TimelineBar(session), DetailTabs(session)
        self.algorithm = AlgorithmPanel(session)
        curves = CurveColumn(session)
        self.curves = curves.panels
        padded = partial(column, spacing=10, margins=(9, 8, 8, 4))
        self.regions: dict[str, QWidget] = {
            "world": self.world,
            "library": container(column(self.library.search, self.library)),
            "layers": self.layers,
            "timeline": self.timeline,
            "details": card(column(self.tabs), margin=10),
            "algorithm": card(column(scroll_area(padded(self.algorithm, stretch=[1]))), margin=2),
            "curves": curves,
        }
        regions = self.regions
        self._left_column = column(scroll_area(padded(self.world, regions["library"], stretch=(0, 1))))
        regions["left"] = card(self._left_column, margin=2)
        self._canvas_column = column(self.layers, self.boards, self.timeline, spacing=4)
        canvas = card(self._canvas_column, margin=10)
        self._centre = AutoSplitter(Qt.Orientation.Vertical, canvas, regions["details"])
        self._right = AutoSplitter(Qt.Orientation.Vertical, regions["algorithm"], regions["curves"])
        self._middle, self._side = column(self._centre), column(self._right)
        self._shown: list[QWidget] = [self._centre, self._right]
        regions["right"] = container(self._side)
        columns = regions["left"], container(self._middle), regions["right"]
        self._columns = AutoSplitter(Qt.Orientation.Horizontal, *columns)
        self.setLayout(row(self._columns, margins=(GAP, GAP, GAP, GAP)))
        for signal in session.themeChanged, self.boards.competitorsChanged:
            signal.connect(self.distribute_space)
        self.boards.left.connect(self._centre.schedule_fit)
        self._right.grow_to_fit(regions["algorithm"], _MAX_ALGORITHM)
        self.algorithm.pseudocode.changed.connect(self._right.reset_sizes)

    def search_library(self) -> None:
        self.library.search.setFocus()
        self.library.search.selectAll()
        for area in self.regions["left"].findChildren(QScrollArea, options=Qt.FindChildOption.FindDirectChildrenOnly):
            area.ensureWidgetVisible(self.regions["library"])

    def make_room_for(self, panel: ThrottledPanel, when: Callable[[], bool], until: SignalInstance) -> None:
        """Let a tab take height from the canvas, so that it does not have to scroll."""
        self._centre.grow_to_fit(panel, _MAX_DETAILS, when)
        panel.refreshed.connect(self._centre.schedule_fit)
        until.connect(self._centre.reset_sizes)

    def swap(self, centre: QWidget | None, right: QWidget | None) -> None:
        """Replace the centre and right columns; None restores one. Without the centre, the boards move left."""
        wanted, boards_left = [centre or self._centre, right or self._right], centre is not None
        had_focus = any(part.isAncestorOf(self.window().focusWidget()) for part in (self.boards, self._shown[0]))
        if boards_left != (self._shown[0] is not self._centre):
            if boards_left:
                self._left_column.insertWidget(0, self.boards)
            else:
                self._canvas_column.insertWidget(self._canvas_column.indexOf(self.timeline), self.boards)
        for layout, old, new in zip((self._middle, self._side), self._shown, wanted, strict=True):
            if new is not old:
                old.hide()
                layout.addWidget(new)
                new.show()
        if had_focus and wanted[0] is not self._shown[0]:  # or it would pass to some field, which would take the keys
            (centre or self.boards.canvas).setFocus()
        self._shown = wanted
        self.distribute_space()

    def distribute_space(self) -> None:
        """Give each part its usual share of the page."""
        width, height, scale = self.width() - 4 * GAP, self.height() - 3 * GAP, self._session.theme.scale
        left, right = round(min(max(width * 0.15, 206), 250) * scale), round(min(max(width * 0.25, 298), 420) * scale)
        details = round(min(max(height * 0.26, 196) * scale, height * 0.44))
        details = details * 3 // 5 if len(self.boards.competitors) > 1 else details
        boards_left = self._shown[0] is not self._centre
        left = max(left + GAP + 4, round(width * 0.2)) if boards_left else left
        self.boards.setMaximumHeight(min(left, round(height * 0.3)) if boards_left else _UNLIMITED)
        left, right = (
            0 if self.regions[side].isHidden() else size for side, size in (("left", left), ("right", right))
        )
        self._columns.share(left, max(width - left - right, 1), right)
        self._centre.share(height - details, details)
        self._right.share(round(height * 0.48), round(height * 0.52))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.distribute_space()
