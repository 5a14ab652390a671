"""The base class of the window's features. To add one, subclass `Plugin` and list it in `main_window.PLUGINS`."""

from PySide6.QtCore import QObject

from rlsim.gui.shell.main_window import MainWindow


class Plugin(QObject):
    """A feature of the window. It adds its commands, buttons, tabs or pages in `plug_in`."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.window, self.session, self.commands = window, window.session, window.commands
        self.plug_in()

    def plug_in(self) -> None:
        raise NotImplementedError

    def may_close(self) -> bool:
        """Whether the window may close. A plugin with unsaved work offers to save it here."""
        return True

    def close(self) -> None:
        """Stop any threads and timers."""
