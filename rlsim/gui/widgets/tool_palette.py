"""A grid of tool buttons, one of which is selected."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from rlsim.gui.widgets.buttons import toggle_button
from rlsim.gui.widgets.icons import set_icon


@dataclass(frozen=True)
class Tool:
    key: str
    title: str
    glyph: str  # a QtAwesome name, such as "mdi6.wall"
    tip: str = ""


class ToolPalette(QWidget):
    """The first tool starts selected."""

    chosen = Signal(str)

    def __init__(self, tools: Sequence[Tool], columns: int = 3) -> None:
        super().__init__()
        self.current = tools[0].key
        self.buttons = {tool.key: toggle_button(tool.title, "tool", tool.tip) for tool in tools}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        for index, (tool, button) in enumerate(zip(tools, self.buttons.values(), strict=True)):
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            button.setAutoExclusive(True)
            button.toggled.connect(partial(self._announce, tool.key))
            set_icon(button, tool.glyph)
            grid.addWidget(button, *divmod(index, columns))
        self.choose(self.current)

    def choose(self, key: str) -> None:
        self.buttons[key].setChecked(True)

    def _announce(self, key: str, checked: bool) -> None:
        if checked:
            self.current = key
            self.chosen.emit(key)
