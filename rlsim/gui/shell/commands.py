"""The window's commands: each is a `QAction` with a name and a place in the menus."""

from collections.abc import Callable, Sequence

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from rlsim.gui.widgets.icons import set_icon
from rlsim.gui.widgets.keys import own_keys
from rlsim.gui.widgets.labels import plain_tooltip

Slot = Callable[[], object]
ToggleSlot = Callable[[bool], object]
Keys = Sequence[str | QKeySequence.StandardKey]

_MENUS = "File", "Edit", "View", "Run", "Policy", "Help"


class CommandRegistry:
    def __init__(self, window: QMainWindow) -> None:
        self._window = window
        self.actions: dict[str, QAction] = {}
        self.menus = {title: window.menuBar().addMenu(f"&{title}") for title in _MENUS}

    def __getitem__(self, name: str) -> QAction:
        return self.actions[name]

    def enable(self, enabled: object, *names: str) -> None:
        """Enable the named commands if `enabled` is true, and otherwise disable them."""
        for name in names:
            self.actions[name].setEnabled(bool(enabled))

    def menu(self, path: str) -> QMenu:
        """A menu such as "File" or "File/New", which is made when it is first asked for."""
        if path not in self.menus:
            above, _, title = path.rpartition("/")
            self.menus[path] = QMenu(title if above else f"&{title}", self._window)
            if above:
                self.menu(above).addMenu(self.menus[path])
            else:
                self._window.menuBar().insertMenu(self.menus["Help"].menuAction(), self.menus[path])
        return self.menus[path]

    def add(
        self, menu: str, name: str, text: str, slot: Slot, keys: Keys = (), glyph: str = "", tip: str = ""
    ) -> QAction:
        action = self.adopt(menu, name, QAction(text, self._window), keys, glyph, tip)
        action.triggered.connect(lambda: slot())
        return action

    def add_checkable(
        self, menu: str, name: str, text: str, slot: ToggleSlot, keys: Keys = (), glyph: str = "", tip: str = ""
    ) -> QAction:
        """`slot` is called when the user toggles the command, but not when the program calls `setChecked`."""
        action = self.adopt(menu, name, QAction(text, self._window, checkable=True), keys, glyph, tip)
        action.triggered.connect(lambda: slot(action.isChecked()))
        return action

    def adopt(self, menu: str, name: str, action: QAction, keys: Keys = (), glyph: str = "", tip: str = "") -> QAction:
        unique = {sequence.toString(): sequence for key in keys for sequence in _sequences(key)}
        # On a Mac, Qt would otherwise move any item that begins with a word such as "Exit" to the application's menu.
        action.setMenuRole(QAction.MenuRole.QuitRole if name == "quit" else QAction.MenuRole.NoRole)
        action.setShortcuts(list(unique.values()))
        if glyph:
            set_icon(action, glyph)
            action.setIconVisibleInMenu(False)
        if tip:
            shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setToolTip(plain_tooltip(f"{tip}\nKey: {shortcut}" if shortcut else tip))
        self.menu(menu).addAction(action)
        self._window.addAction(action)  # so that its keys work while the menu bar is hidden
        self.actions[name] = action
        return action


def _sequences(key: str | QKeySequence.StandardKey) -> list[QKeySequence]:
    return [QKeySequence(each) for each in own_keys(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)
