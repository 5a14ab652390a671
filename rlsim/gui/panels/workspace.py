"""The main page. Left: what the world is. Centre: the world and the current update. Right: the algorithm."""

from collections.abc import Callable

from PySide6.QtCore import Qt, SignalInstance
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLayout, QWidget

from rlsim.gui.models.session import Session
from rlsim.gui.panels.algorithm import AlgorithmPanel
from rlsim.gui.panels.boards import Boards
from rlsim.gui.panels.curves import Curves
from rlsim.gui.panels.layers import LayerBar
from rlsim.gui.panels.library import Library
from rlsim.gui.panels.panel import BoardPanel
from rlsim.gui.panels.tabs import Tabs
from rlsim.gui.panels.timeline import TimelineBar
from rlsim.gui.panels.world import WorldPanel
from rlsim.gui.widgets.labels import heading
from rlsim.gui.widgets.layouts import card, column, holder, row, scrolling
from rlsim.gui.widgets.splitter import GAP, Splitter

_MOST_DETAILS, _MOST_ALGORITHM = 0.55, 0.8  # as shares of the height
_UNLIMITED = 2**24 - 1  # Qt's largest size


class Workspace(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.boards = Boards(session)
        self.world = WorldPanel(session, self.boards)
        self.library = Library()
        self.layers, self.timeline, self.tabs = LayerBar(session), TimelineBar(session), Tabs(session)
        self.algorithm = AlgorithmPanel(session)
        curves = Curves(session)
        self.curves = curves.panels
        self.regions: dict[str, QWidget] = {
            "world": self.world,
            "library": holder(column(heading("Library"), self.library)),
            "layers": self.layers,
            "timeline": self.timeline,
            "details": card(column(self.tabs), margin=10),
            "algorithm": card(column(scrolling(_padded(self.algorithm))), margin=2),
            "curves": curves,
        }
        regions = self.regions
        self._aside = column(scrolling(_padded(self.world, regions["library"])))
        regions["left"] = card(self._aside, margin=2)
        self._stage = column(self.layers, self.boards, self.timeline, spacing=4)
        stage = card(self._stage, margin=10)
        self._centre = Splitter(Qt.Orientation.Vertical, stage, regions["details"])
        self._right = Splitter(Qt.Orientation.Vertical, regions["algorithm"], regions["curves"])
        self._middle, self._side = column(self._centre), column(self._right)
        self._shown: list[QWidget] = [self._centre, self._right]
        regions["right"] = holder(self._side)
        self._columns = Splitter(Qt.Orientation.Horizontal, regions["left"], holder(self._middle), regions["right"])
        layout = row(self._columns)
        layout.setContentsMargins(GAP, GAP, GAP, GAP)
        self.setLayout(layout)
        for signal in session.themeChanged, self.boards.rivalsChanged:
            signal.connect(self.share_out)
        self.boards.left.connect(self._centre.look_soon)
        self._right.make_room_in(regions["algorithm"], _MOST_ALGORITHM)
        self.algorithm.pseudocode.changed.connect(self._right.relax)

    def make_room_for(self, panel: BoardPanel, when: Callable[[], bool], until: SignalInstance) -> None:
        """Let one of the tabs under the canvas take some of its height, sooner than scroll."""
        self._centre.make_room_in(panel, _MOST_DETAILS, when)
        panel.refreshed.connect(self._centre.look_soon)
        until.connect(self._centre.relax)

    def swap(self, centre: QWidget | None, right: QWidget | None) -> None:
        """Show other things in these columns; None for the usual one. Boards that lose the centre move to the left."""
        wanted, aside = [centre or self._centre, right or self._right], centre is not None
        if aside != (self._shown[0] is not self._centre):
            if aside:
                self._aside.insertWidget(0, self.boards)
            else:
                self._stage.insertWidget(self._stage.indexOf(self.timeline), self.boards)
        for layout, old, new in zip((self._middle, self._side), self._shown, wanted, strict=True):
            if new is not old:
                old.hide()
                layout.addWidget(new)
                new.show()
        self._shown = wanted
        self.share_out()

    def share_out(self) -> None:
        """Give each part its usual share of the page."""
        width, height, scale = self.width() - 4 * GAP, self.height() - 3 * GAP, self._session.theme.scale
        left, right = round(min(max(width * 0.15, 206), 250) * scale), round(min(max(width * 0.25, 298), 420) * scale)
        details = round(min(max(height * 0.26, 196) * scale, height * 0.44))
        details = details * 3 // 5 if len(self.boards.rivals) > 1 else details
        aside = self._shown[0] is not self._centre
        left = max(left + GAP + 4, round(width * 0.2)) if aside else left
        self.boards.setMaximumHeight(min(left, round(height * 0.3)) if aside else _UNLIMITED)
        left, right = left * (not self.regions["left"].isHidden()), right * (not self.regions["right"].isHidden())
        self._columns.share(left, max(width - left - right, 1), right)
        self._centre.share(height - details, details)
        self._right.share(round(height * 0.48), round(height * 0.52))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.share_out()


def _padded(*parts: QWidget) -> QLayout:
    layout = column(*parts, spacing=10)
    layout.setContentsMargins(9, 8, 8, 4)
    layout.setStretch(len(parts) - 1, 1)
    return layout
