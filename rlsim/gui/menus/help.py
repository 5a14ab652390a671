"""The Help menu, Quit, and the banner for errors that nobody foresaw."""

import platform
import traceback
from contextlib import suppress
from datetime import datetime
from types import TracebackType

from PySide6 import __version__ as qt_version
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeySequence

from rlsim.gui.menus.manual import show_manual
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.shell.settings import user_folder
from rlsim.gui.widgets.dialogs import show_text

_LARGEST_LOG = 1_000_000  # bytes
_CANVAS_KEYS = ("Arrow keys", "Move the agent"), ("1 to 9", "Take the agent's nth action"), ("Esc", "Select nothing")


class HelpMenuPlugin(Plugin):
    _raised = Signal(str, str)

    def plug_in(self) -> None:
        self.commands.menu("File").addSeparator()
        self.commands.add("File", "quit", "&Quit", self.window.close, ["Ctrl+Q"])
        self.commands.add("Help", "manual", "&Manual", lambda: show_manual(self.window))
        self.commands.add("Help", "keys", "&Keys", self.show_keys, ["F1"])
        self.commands.add("Help", "log", "Error &log", self.show_log)
        self._log = user_folder() / "errors.log"
        self._last = ""
        self._raised.connect(self._announce, Qt.ConnectionType.QueuedConnection)

    def report(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        """Fit to be `sys.excepthook`, which is called on whichever thread raised: it only logs and emits."""
        details = "".join(traceback.format_exception(kind, error, trace))
        if details != self._last:  # an error while painting comes again with every frame
            self._last = details
            system = f"Python {platform.python_version()}, Qt {qt_version}, {platform.platform()}"
            details = f"{datetime.now():%Y-%m-%d %H:%M:%S}, {system}\n{details}\n"
            with suppress(OSError):
                full = self._log.exists() and self._log.stat().st_size > _LARGEST_LOG
                with self._log.open("w" if full else "a", encoding="utf-8", errors="replace") as log:
                    log.write(details)
        self._raised.emit(f"{kind.__name__}: {error}"[:200], details)

    def show_keys(self) -> None:
        native, keys = QKeySequence.SequenceFormat.NativeText, list(_CANVAS_KEYS)
        for path, menu in sorted(self.commands.menus.items()):
            place = path.replace("/", " ▸ ")
            offered = (action for action in menu.actions() if action.isVisible() and not action.shortcut().isEmpty())
            keys += [(action.shortcut().toString(native), f"{place} ▸ {action.iconText()}") for action in offered]
        show_text(self.window, "Keys", "\n".join(f"{key:<19}{text}" for key, text in keys))

    def show_log(self) -> None:
        text = "No errors so far."
        with suppress(OSError):
            text = self._log.read_text("utf-8", "replace")
        show_text(self.window, str(self._log), text)

    def _announce(self, summary: str, details: str) -> None:
        message = f"Something went wrong inside rlsim. Your world is still here and can be saved. {summary}"
        if self.window.banners.text("error") != message:
            copy = {"Copy details": lambda: QGuiApplication.clipboard().setText(details)}
            self.window.banners.post("error", message, choices=copy)
