"""The two fonts that ship with rlsim, so that the window and figures look alike on every system."""

from functools import cache

from PySide6.QtGui import QFontDatabase

from rlsim.core.paths import RESOURCES

TEXT_FAMILY, FIXED_FAMILY = "DejaVu Sans", "DejaVu Sans Mono"


@cache
def load_fonts() -> None:
    """Make the fonts known to Qt, which must have an application by now."""
    for path in sorted((RESOURCES / "fonts").glob("*.ttf")):
        QFontDatabase.addApplicationFont(str(path))
