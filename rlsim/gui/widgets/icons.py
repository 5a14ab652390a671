"""Icons that follow the theme and the size of the text."""

from functools import cache
from pathlib import Path

import qtawesome
from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QAction, QIcon, QIconEngine, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QAbstractButton, QApplication


@cache
def _icon_font() -> qtawesome.IconicFont:
    """Load the one icon font that is used. `qtawesome.icon` would load all twelve, which take 30 MB."""
    folder = qtawesome.get_fonts_info()[0]  # unless it is given this, it installs its fonts in a user's Windows
    files = Path(folder).glob("materialdesignicons6-*")
    named = {file.suffix: file.name for file in files}
    return qtawesome.IconicFont(("mdi6", named[".ttf"], named[".json"], folder))


class _SafeIconEngine(QIconEngine):
    """Skips icons with no area. A squeezed button asks for one, and QtAwesome would try to paint it."""

    def __init__(self, glyph: QIcon) -> None:
        super().__init__()
        self._glyph = glyph

    def paint(self, qpainter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        if not rect.isEmpty():
            self._glyph.paint(qpainter, rect, mode=mode, state=state)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        return QPixmap() if size.isEmpty() else self._glyph.pixmap(size, 1.0, mode, state)


def icon(glyph: str, on_accent: bool = False) -> QIcon:
    palette = QApplication.palette()
    ink = palette.color(QPalette.ColorRole.HighlightedText if on_accent else QPalette.ColorRole.Text)
    accent, faint = palette.highlight().color(), palette.color(QPalette.ColorGroup.Disabled, QPalette.ColorRole.Text)
    made: QIcon = _icon_font().icon(glyph, color=ink, color_on=ink if on_accent else accent, color_disabled=faint)
    return QIcon(_SafeIconEngine(made))


def set_icon(target: QAbstractButton | QAction, glyph: str) -> None:
    """Give a button or an action a QtAwesome icon, such as "mdi6.wall", that follows the theme."""
    target.setProperty("glyph", glyph)
    target.setIcon(icon(glyph, on_accent=target.property("role") == "primary"))
