"""The two fonts that ship with rlsim, so that the window and figures look alike on every system.

The text font is DejaVu Sans with every accent anchored by coordinates. Qt misplaces one that is anchored by a point of
its outline, as the hat of v̂ was. It has a name of its own, or Qt would prefer the system's copy.
"""

from functools import cache

from PySide6.QtGui import QFontDatabase

from rlsim.core.paths import RESOURCES

TEXT_FAMILY, FIXED_FAMILY = "rlsim Sans", "DejaVu Sans Mono"


@cache
def load_fonts() -> None:
    """Make the fonts known to Qt, which must have an application by now."""
    for path in sorted((RESOURCES / "fonts").glob("*.ttf")):
        QFontDatabase.addApplicationFont(str(path))
