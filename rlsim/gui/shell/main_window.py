"""The main window: a header above a stack of pages. Plugins add everything else."""

from functools import partial
from pkgutil import resolve_name
from typing import Any, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from rlsim.core.subject import Subject
from rlsim.gui.session.session import Session
from rlsim.gui.shell.banners import BannerStack
from rlsim.gui.shell.commands import CommandRegistry
from rlsim.gui.shell.header_bar import HeaderBar
from rlsim.gui.shell.scene_state import SceneStateRegistry
from rlsim.gui.widgets.exception_guard import guard_event_handlers
from rlsim.gui.widgets.layouts import column, container
from rlsim.gui.widgets.progress_dialog import wait_for
from rlsim.gui.widgets.slider import LineEdit
from rlsim.gui.workspace.page import Workspace

Kind = TypeVar("Kind")

# Each is a subclass of `Plugin`. They are made in this order, which is also the order of their menu items.
PLUGINS = (
    "rlsim.gui.menus.appearance:AppearancePlugin",
    "rlsim.gui.files.open_save:WorldFilesPlugin",
    "rlsim.gui.files.importing:ImportPlugin",
    "rlsim.gui.files.python_world:PythonWorldPlugin",
    "rlsim.gui.menus.edit:EditMenuPlugin",
    "rlsim.gui.menus.run:RunMenuPlugin",
    "rlsim.gui.menus.view:ViewMenuPlugin",
    "rlsim.gui.menus.sweeps:SweepViewPlugin",
    "rlsim.gui.changes.plugin:ChangesPlugin",
    "rlsim.gui.search.plugin:SearchPlugin",
    "rlsim.gui.details.plugin:DetailsPlugin",
    "rlsim.gui.rlhf.plugin:RLHFPlugin",
    "rlsim.gui.menus.initial_conditions:InitialConditionsPlugin",
    "rlsim.gui.linear.plugin:LinearPlugin",
    "rlsim.gui.compare.plugin:ComparePlugin",
    "rlsim.gui.policies.plugin:PoliciesPlugin",
    "rlsim.gui.user_agent.plugin:UserAgentPlugin",
    "rlsim.gui.export.plugin:ExportPlugin",
    "rlsim.gui.homework.plugin:HomeworkPlugin",
    "rlsim.gui.policies.replay_export:PolicyReplayPlugin",
    "rlsim.gui.files.crash_recovery:RecoveryPlugin",
    "rlsim.gui.menus.view:RevealPlugin",
    "rlsim.gui.lessons.polls:PollsPlugin",
    "rlsim.gui.lessons.scenes:ScenesPlugin",
    "rlsim.gui.lessons.presenting.navigation:SceneNavigationPlugin",
    "rlsim.gui.lessons.presenting.plugin:PresentationPlugin",
    "rlsim.gui.lessons.authoring.plugin:AuthoringPlugin",
    "rlsim.gui.lessons.open_save:LessonFilesPlugin",
    "rlsim.gui.export.web_pages:WebPagePlugin",
    "rlsim.gui.lessons.open_save:LessonRecoveryPlugin",
    "rlsim.gui.menus.help:HelpMenuPlugin",
)


class MainWindow(QMainWindow):
    def __init__(self, subject: Subject) -> None:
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
        # The parts that a presentation can hide, by name. None of them may hide itself.
        self.regions: dict[str, QWidget] = {"menus": self.menuBar(), "header": self.header, **self.workspace.regions}
        self.plugins: list[Any] = []
        for name in PLUGINS:
            self.plugins.append(resolve_name(name)(self))
        self.workspace.boards.canvasChanged.connect(self._focus_canvas)
        self._focus_canvas()
        self.session.unloading.connect(self._discard_typed_text)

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

    def _focus_canvas(self) -> None:
        """Give the canvas the keyboard focus, now and after any click that no control takes."""
        for part in self.header, self.workspace:
            part.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
            part.setFocusProxy(self.workspace.boards.canvas)
        self.workspace.setFocus()

    def _discard_typed_text(self) -> None:
        """A half-typed field is applied when it loses the focus, which would bring the old subject back."""
        for field in self.findChildren(LineEdit):
            field.setModified(False)

    def _move_banners(self) -> None:
        page = self.pages.currentWidget()
        self.banners.float_over(page if page and page is not self.workspace else self.workspace.boards)
