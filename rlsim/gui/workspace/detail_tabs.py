"""The tabbed panels under the canvas."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from rlsim.core.subject import Capability
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.buttons import tab_bar
from rlsim.gui.widgets.layouts import column, container, row, wrap_row


class DetailTabs(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.bar, self._panels = tab_bar("Details"), QStackedWidget()
        self._panels.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._panels.setContentsMargins(8, 0, 0, 0)
        self._top = row(self.bar, None, spacing=0)
        self._needing_states: dict[QWidget, bool] = {}  # and whether continuous ones will do
        self._withdrawn: set[QWidget] = set()
        self._corners: dict[QWidget, QWidget] = {}
        self.strip = container(self._top)  # the tabs and the corner
        self.strip.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setLayout(column(self.strip, self._panels, spacing=6))
        self.bar.currentChanged.connect(self._show_current)
        session.loaded.connect(self._update_visibility)

    @property
    def current(self) -> QWidget | None:
        return self._panels.currentWidget()

    @property
    def current_id(self) -> str:
        return str(self.bar.tabData(self.bar.currentIndex()))

    def add(
        self,
        title: str,
        panel: QWidget,
        needs_states: bool = True,
        corner: QWidget | None = None,
        *,
        tab_id: str,
        continuous: bool = False,
    ) -> None:
        """Add a tab. Scenes store its `tab_id`, so that must never change.

        A tab that needs states is hidden on a landscape, and on a continuous world unless it is for `continuous` ones
        too. The `corner` widget shows beside the tabs while it is open.
        """
        if needs_states:
            self._needing_states[panel] = continuous
        if corner:
            self._corners[panel] = corner
            self._top.addWidget(corner, alignment=Qt.AlignmentFlag.AlignRight)
        self._panels.addWidget(panel)
        self.bar.setTabData(self.bar.addTab(title), tab_id)
        self._update_visibility()
        self._show_current(self.bar.currentIndex())

    def set_tab_visible(self, panel: QWidget, offered: bool) -> None:
        if not offered and panel is self.current:
            self.bar.setCurrentIndex(0)
        index = self._panels.indexOf(panel)
        if offered != self.bar.isTabVisible(index):  # setting the same value makes Qt skip the layout of the tabs
            self.bar.setTabVisible(index, offered)
            self.bar.setTabText(index, self.bar.tabText(index))
            wrap_row(self._top, self.width())

    def withdraw(self, panel: QWidget, withdrawn: bool) -> None:
        """Hide a tab that needs states, even though the subject has states."""
        self._withdrawn = self._withdrawn | {panel} if withdrawn else self._withdrawn - {panel}
        self._update_visibility()

    def show_panel(self, panel: QWidget) -> None:
        self.bar.setCurrentIndex(self._panels.indexOf(panel))

    def show_id(self, tab_id: str) -> None:
        """Open the tab with this id, unless it is hidden or unknown."""
        for index in range(self.bar.count()):
            if self.bar.tabData(index) == tab_id and self.bar.isTabVisible(index):
                self.bar.setCurrentIndex(index)

    def resizeEvent(self, event: QResizeEvent) -> None:
        wrap_row(self._top, self.width())

    def _show_current(self, index: int) -> None:
        self._panels.setCurrentIndex(index)
        for panel, corner in self._corners.items():
            corner.setVisible(panel is self.current)
        wrap_row(self._top, self.width())

    def _update_visibility(self) -> None:
        subject = self._session.document.subject
        for panel, continuous in self._needing_states.items():
            has_states = subject.has(Capability.TABLE) or (continuous and subject.has(Capability.OBSERVATIONS))
            self.set_tab_visible(panel, has_states and panel not in self._withdrawn)
