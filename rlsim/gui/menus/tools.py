"""Edit ▸ Tools: the palette's tools and buttons, for those who use the menus."""

from PySide6.QtWidgets import QAbstractButton, QPushButton

from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.widgets.collapsible import is_visible_when_expanded
from rlsim.gui.widgets.tool_palette import ToolPalette


class ToolsMenuPlugin(Plugin):
    def plug_in(self) -> None:
        self.menu = self.commands.menu("Edit/Tools")
        self.menu.aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        self.menu.clear()
        if palette := self.window.workspace.world.tools:
            for tools in palette.findChildren(ToolPalette):
                for tool in tools.buttons.values():
                    self._mirror(tool)
            self.menu.addSeparator()
            for button in palette.findChildren(QPushButton):
                if is_visible_when_expanded(button, palette):
                    self._mirror(button)

    def _mirror(self, button: QAbstractButton) -> None:
        action = self.menu.addAction(button.text() or button.accessibleName().rstrip("."), button.click)
        action.setEnabled(button.isEnabled())
        action.setCheckable(button.isCheckable())
        action.setChecked(button.isChecked())
