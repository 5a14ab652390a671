"""What every feature has."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

if TYPE_CHECKING:
    from rlsim.gui.window import MainWindow


class Feature(QObject):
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
