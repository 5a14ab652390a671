"""What plugs into the main window: menus, actions, tabs and pages. A new plugin is one class and one line here."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

# As "rlsim.gui.shell.plugin.module:class", in the order that they are made, which is that of their menu items.
PLUGINS = (
    "rlsim.gui.menus.appearance:AppearancePlugin",
    "rlsim.gui.files.open_save:WorldFilesPlugin",
    "rlsim.gui.files.importing:ImportPlugin",
    "rlsim.gui.menus.edit:EditMenuPlugin",
    "rlsim.gui.menus.tools:ToolsMenuPlugin",
    "rlsim.gui.menus.run:RunMenuPlugin",
    "rlsim.gui.menus.view:ViewMenuPlugin",
    "rlsim.gui.details.plugin:DetailsPlugin",
    "rlsim.gui.rlhf.plugin:RLHFPlugin",
    "rlsim.gui.menus.initial_conditions:InitialConditionsPlugin",
    "rlsim.gui.compare.plugin:ComparePlugin",
    "rlsim.gui.policies.plugin:PoliciesPlugin",
    "rlsim.gui.user_agent.plugin:UserAgentPlugin",
    "rlsim.gui.export.plugin:ExportPlugin",
    "rlsim.gui.homework.plugin:HomeworkPlugin",
    "rlsim.gui.policies.replay_export:PolicyReplayPlugin",
    "rlsim.gui.files.crash_recovery:RecoveryPlugin",
    "rlsim.gui.menus.reveal:RevealPlugin",
    "rlsim.gui.lessons.polls.plugin:PollsPlugin",
    "rlsim.gui.lessons.scenes:ScenesPlugin",
    "rlsim.gui.lessons.presenting.navigation:SceneNavigationPlugin",
    "rlsim.gui.lessons.presenting.plugin:PresentationPlugin",
    "rlsim.gui.lessons.authoring.plugin:AuthoringPlugin",
    "rlsim.gui.lessons.open_save:LessonFilesPlugin",
    "rlsim.gui.lessons.open_save:LessonRecoveryPlugin",
    "rlsim.gui.lessons.handouts:HandoutsPlugin",
    "rlsim.gui.menus.help:HelpMenuPlugin",
)


if TYPE_CHECKING:
    from rlsim.gui.shell.main_window import MainWindow


class Plugin(QObject):
    """It adds its commands, buttons, tabs or pages in `plug_in`."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.window, self.session, self.commands = window, window.session, window.commands
        self.plug_in()

    def plug_in(self) -> None:
        raise NotImplementedError

    def may_close(self) -> bool:
        """Asked before the window closes: the place to offer saving."""
        return True

    def close(self) -> None:
        """Stop any threads and timers."""
