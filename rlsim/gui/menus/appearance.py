"""The light or dark theme, the text size and the window size, which are remembered between launches."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QActionGroup, QGuiApplication

from rlsim.drawing.theme import DARK, LIGHT
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.shell.settings import MAX_TEXT_SCALE, MIN_TEXT_SCALE, change_settings, read_settings
from rlsim.gui.shell.style_sheet import apply_theme
from rlsim.gui.widgets.dialogs import LastFolder

_THEMES = {"system": "As the system", "light": "Light", "dark": "Dark"}
_DEFAULT_SIZE = QSize(1600, 900)
_WINDOW_FRAME = QSize(8, 40)  # room for the border and title bar, whose sizes are unknown until the window shows


class AppearancePlugin(Plugin):
    def plug_in(self) -> None:
        settings = read_settings()
        self._theme: str = settings.theme
        self._scale = settings.text_scale
        LastFolder.path = Path(settings.folder)
        group = QActionGroup(self)
        for name, title in _THEMES.items():
            action = self.commands.add_checkable("View/Theme", f"theme-{name}", title, partial(self._choose, name))
            group.addAction(action).setChecked(name == self._theme)
        self.commands.add("View", "larger-text", "Larger text", partial(self._enlarge, 0.1), ["Ctrl++", "Ctrl+="])
        self.commands.add("View", "smaller-text", "Smaller text", partial(self._enlarge, -0.1), ["Ctrl+-"])
        self.commands.add("View", "usual-text", "Usual text size", lambda: self._enlarge(1 - self._scale), ["Ctrl+0"])
        self.session.themeChanged.connect(lambda: apply_theme(self.window, self.session.theme))
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.restore_theme)
        self.restore_theme()
        if not self.window.restoreGeometry(QByteArray.fromHex(settings.geometry.encode())):
            self.window.resize(_DEFAULT_SIZE.boundedTo(self.window.screen().availableSize() - _WINDOW_FRAME))

    def restore_theme(self) -> None:
        """Give the session the user's own theme and text size."""
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = system_is_dark if self._theme == "system" else self._theme == "dark"
        self.session.set_theme((DARK if dark else LIGHT).scaled(self._scale))

    def close(self) -> None:
        change_settings(geometry=bytes(self.window.saveGeometry().data()).hex(), folder=str(LastFolder.path))

    def _choose(self, theme: str, _: bool) -> None:
        self._theme = theme
        change_settings(theme=theme)
        self.restore_theme()

    def _enlarge(self, by: float) -> None:
        self._scale = round(min(max(self._scale + by, MIN_TEXT_SCALE), MAX_TEXT_SCALE), 1)
        change_settings(text_scale=self._scale)
        self.restore_theme()
