"""The main window: a header over a stack of pages, into which the plugins plug everything else."""

from collections.abc import Sequence
from functools import partial
from pkgutil import resolve_name
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from rlsim.core.subject import Subject
from rlsim.gui.session.session import Session
from rlsim.gui.shell.banners import BannerStack
from rlsim.gui.shell.commands import CommandRegistry
from rlsim.gui.shell.header_bar import HeaderBar
from rlsim.gui.shell.plugin import PLUGINS, Plugin
from rlsim.gui.shell.scene_state import SceneStateRegistry
from rlsim.gui.widgets.exception_guard import guard_event_handlers
from rlsim.gui.widgets.layouts import column, container
from rlsim.gui.widgets.progress_dialog import wait_for
from rlsim.gui.widgets.slider import LineEdit
from rlsim.gui.workspace.page import Workspace

Kind = TypeVar("Kind", bound=Plugin)


class MainWindow(QMainWindow):
    def __init__(self, subject: Subject, plugins: Sequence[str] = PLUGINS) -> None:
        guard_event_handlers()
        super().__init__()
        self.session = Session(subject, parent=self, aside=partial(wait_for, self, "One moment…"))
        self.commands = CommandRegistry(self)
        self.scene_state = SceneStateRegistry(self)
        self.header = HeaderBar(self.session)
        self.workspace = Workspace(self.session)
        self.banners = BannerStack(self.session, self.workspace.boards, self.workspace.regions["details"])
        self.pages = QStackedWidget()
        self.pages.addWidget(self.workspace)
        self.pages.currentChanged.connect(self._move_banners)
        self.setCentralWidget(container(column(self.header, self.pages, spacing=0)))
        # What can be hidden, by name. None of these hides itself.
        self.regions: dict[str, QWidget] = {"menus": self.menuBar(), "header": self.header, **self.workspace.regions}
        self.plugins: list[Plugin] = []
        for name in plugins:
            self.plugins.append(resolve_name(name)(self))
        self.workspace.boards.canvasChanged.connect(self._give_canvas_the_keys)
        self._give_canvas_the_keys()
        self.session.unloading.connect(self._forget_typing)

    def plugin(self, kind: type[Kind]) -> Kind:
        """The window's one plugin of this class."""
        return next(plugin for plugin in self.plugins if isinstance(plugin, kind))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.session.closed:
            return
        event.ignore()  # first, so that an error in saving leaves the window open
        if not all(plugin.may_close() for plugin in self.plugins):
            return
        event.accept()
        self.hide()  # the threads may take a moment to stop
        for plugin in self.plugins:
            plugin.close()
        self.session.close()

    def _give_canvas_the_keys(self) -> None:
        """Also after any click that no control wants, so that keys never stay stuck in a field."""
        for part in self.header, self.workspace:
            part.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
            part.setFocusProxy(self.workspace.boards.canvas)
        self.workspace.setFocus()

    def _forget_typing(self) -> None:
        """A half-typed field is applied as it loses the focus, which would bring the old subject back."""
        for field in self.findChildren(LineEdit):
            field.setModified(False)

    def _move_banners(self) -> None:
        page = self.pages.currentWidget()
        self.banners.float_over(page if page and page is not self.workspace else self.workspace.boards)
