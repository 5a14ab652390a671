"""Undo, redo and the subject's name."""

from PySide6.QtGui import QKeySequence, QUndoGroup

from rlsim.gui.features.feature import Feature
from rlsim.gui.widgets.dialogs import TextDialog


class Editing(Feature):
    def plug_in(self) -> None:
        self.stacks, keys = QUndoGroup(self), QKeySequence.StandardKey  # a lesson adds one of its own
        self.stacks.addStack(self.session.document.undo_stack)
        self.stacks.setActiveStack(self.session.document.undo_stack)
        self.commands.adopt("Edit", "undo", self.stacks.createUndoAction(self), [keys.Undo])
        self.commands.adopt("Edit", "redo", self.stacks.createRedoAction(self), [keys.Redo, "Ctrl+Y"])
        self.commands.add("Edit", "rename", "Re&name the world…", self._ask_name)
        self.commands.menu("Edit").addSeparator()

    def _ask_name(self) -> None:
        name = self.session.document.subject.name
        dialog = TextDialog(self.window, "Rename", "What the header and figures call this world.", name, self._rename)
        dialog.resize(420, 160)
        dialog.open()

    def _rename(self, text: str) -> None:
        document = self.session.document
        document.edit(document.subject.changed(name=" ".join(text.split())), "Rename")
