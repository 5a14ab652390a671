"""The main window: a header over a stack of pages, into which the features plug everything else."""

from collections.abc import Sequence
from functools import partial
from pkgutil import resolve_name
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from rlsim.core.subject import Subject
from rlsim.gui.commands import Commands
from rlsim.gui.features import FEATURES
from rlsim.gui.features.feature import Feature
from rlsim.gui.models.session import Session
from rlsim.gui.panels.banners import Banners
from rlsim.gui.panels.header import Header
from rlsim.gui.panels.workspace import Workspace
from rlsim.gui.widgets.handlers import guard_handlers
from rlsim.gui.widgets.layouts import column, holder
from rlsim.gui.widgets.slider import Field
from rlsim.gui.widgets.waiting import wait_for

Kind = TypeVar("Kind", bound=Feature)


class MainWindow(QMainWindow):
    def __init__(self, subject: Subject, features: Sequence[str] = FEATURES) -> None:
        guard_handlers()
        super().__init__()
        self.session = Session(subject, parent=self, aside=partial(wait_for, self, "One moment…"))
        self.commands = Commands(self)
        self.header = Header(self.session)
        self.workspace = Workspace(self.session)
        self.banners = Banners(self.session, self.workspace.boards, self.workspace.regions["details"])
        self.pages = QStackedWidget()
        self.pages.addWidget(self.workspace)
        self.pages.currentChanged.connect(self._move_banners)
        self.setCentralWidget(holder(column(self.header, self.pages, spacing=0)))
        # What can be hidden, by name. None of these hides itself.
        self.regions: dict[str, QWidget] = {"menus": self.menuBar(), "header": self.header, **self.workspace.regions}
        self.features: list[Feature] = []
        for name in features:
            self.features.append(resolve_name(f"rlsim.gui.features.{name}")(self))
        self.workspace.boards.canvasChanged.connect(self._give_canvas_the_keys)
        self._give_canvas_the_keys()
        self.session.unloading.connect(self._forget_typing)

    def feature(self, kind: type[Kind]) -> Kind:
        """The window's one feature of this class."""
        return next(feature for feature in self.features if isinstance(feature, kind))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.session.closed:
            return
        event.ignore()  # first, so that an error in saving leaves the window open
        if not all(feature.may_close() for feature in self.features):
            return
        event.accept()
        self.hide()  # the threads may take a moment to stop
        for feature in self.features:
            feature.close()
        self.session.close()

    def _give_canvas_the_keys(self) -> None:
        """Also after any click that no control wants, so that keys never stay stuck in a field."""
        for part in self.header, self.workspace:
            part.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
            part.setFocusProxy(self.workspace.boards.canvas)
        self.workspace.setFocus()

    def _forget_typing(self) -> None:
        """A half-typed field is applied as it loses the focus, which would bring the old subject back."""
        for field in self.findChildren(Field):
            field.setModified(False)

    def _move_banners(self) -> None:
        page = self.pages.currentWidget()
        self.banners.float_over(page if page and page is not self.workspace else self.workspace.boards)
