"""The Edit menu: Undo, Redo, renaming the world, and the palette's tools."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence, QUndoStack
from PySide6.QtWidgets import QAbstractButton, QPushButton

from rlsim.gui.shell.commands import Keys
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.widgets.collapsible import is_visible_when_expanded
from rlsim.gui.widgets.dialogs import TextDialog
from rlsim.gui.widgets.tool_palette import ToolPalette


class EditMenuPlugin(Plugin):
    stepping = Signal(QUndoStack)  # this stack is about to undo or redo

    def plug_in(self) -> None:
        keys, self._stacks = QKeySequence.StandardKey, list[QUndoStack]()
        self.commands.add("Edit", "undo", "Undo", lambda: self._stack_for_step(QUndoStack.canUndo).undo(), [keys.Undo])
        redo_keys: Keys = [keys.Redo, "Ctrl+Y"]
        self.commands.add("Edit", "redo", "Redo", lambda: self._stack_for_step(QUndoStack.canRedo).redo(), redo_keys)
        self.follow(self.session.document.undo_stack)
        self.commands.add("Edit", "rename", "Re&name the world…", self._ask_name)
        self.commands.menu("Edit").addSeparator()
        self.tools_menu = self.commands.menu("Edit/Tools")
        self.tools_menu.aboutToShow.connect(self._fill_tools_menu)

    def follow(self, stack: QUndoStack) -> None:
        """Add an undo stack, such as a lesson's. Undo and Redo use the most recently used stack that can step."""
        self._stacks.append(stack)
        stack.indexChanged.connect(lambda: self.use(stack))
        self.use(stack)

    def close(self) -> None:
        for stack in self._stacks:
            stack.blockSignals(True)  # a stack emits signals while it is destroyed

    def _latest(self, can_step: Callable[[QUndoStack], bool]) -> QUndoStack:
        return next(filter(can_step, self._stacks), self._stacks[0])

    def _stack_for_step(self, can_step: Callable[[QUndoStack], bool]) -> QUndoStack:
        self.stepping.emit(stack := self._latest(can_step))
        return stack

    def use(self, stack: QUndoStack) -> None:
        self._stacks.sort(key=lambda each: each is not stack)
        undo, redo = self._latest(QUndoStack.canUndo), self._latest(QUndoStack.canRedo)
        for name, text, enabled in ("undo", undo.undoText(), undo.canUndo()), ("redo", redo.redoText(), redo.canRedo()):
            self.commands[name].setText(f"{name.capitalize()} {text}".strip())
            self.commands[name].setEnabled(enabled)

    def _ask_name(self) -> None:
        name = self.session.document.subject.name
        dialog = TextDialog(self.window, "Rename", "What the header and figures call this world.", name, self._rename)
        dialog.resize(420, 160)
        dialog.open()

    def _rename(self, text: str) -> None:
        document = self.session.document
        document.edit(document.subject.changed(name=" ".join(text.split())), "Rename")

    def _fill_tools_menu(self) -> None:
        """Repeat the palette's tools and buttons, for those who use the menus."""
        self.tools_menu.clear()
        if palette := self.window.workspace.world.tools:
            for tools in palette.findChildren(ToolPalette):
                for tool in tools.buttons.values():
                    self._mirror(tool)
            self.tools_menu.addSeparator()
            for button in palette.findChildren(QPushButton):
                if is_visible_when_expanded(button, palette):
                    self._mirror(button)

    def _mirror(self, button: QAbstractButton) -> None:
        action = self.tools_menu.addAction(button.text() or button.accessibleName().rstrip("."), button.click)
        action.setEnabled(button.isEnabled())
        action.setCheckable(button.isCheckable())
        action.setChecked(button.isChecked())
