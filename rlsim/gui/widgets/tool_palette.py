"""A grid of tool buttons, one of which is selected."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QSizePolicy, QWidget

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
        self._group = QButtonGroup(self)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        for index, button in enumerate(self.buttons.values()):
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            set_icon(button, tools[index].glyph)
            self._group.addButton(button, index)
            grid.addWidget(button, *divmod(index, columns))
        self.choose(self.current)
        self._group.idToggled.connect(self._announce)

    def choose(self, key: str) -> None:
        self.buttons[key].setChecked(True)

    def _announce(self, index: int, checked: bool) -> None:
        if checked:
            self.current = list(self.buttons)[index]
            self.chosen.emit(self.current)
