"""A dialog in which one timed change is made with the world's own canvas, tools and sliders."""

from collections.abc import Callable

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QSpinBox, QWidget

from rlsim.core.subject import Subject
from rlsim.core.tuples import spliced
from rlsim.drawing.theme import Theme
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.dialogs import lay_out_dialog
from rlsim.gui.widgets.labels import ErrorLabel, accessible, label
from rlsim.gui.widgets.layouts import column, container, row, scroll_area
from rlsim.gui.workspace.board_area import BoardArea
from rlsim.gui.workspace.world_editor_panel import WorldEditorPanel
from rlsim.worlds.changes import changes_of, stage_of, with_stage

_LAST_STEP = 2**31 - 1  # as far as a spin box goes


class ChangeDialog(QDialog):
    """Edits the change that begins one stage of a world. `apply` is given the whole world."""

    def __init__(
        self, parent: QWidget, world: Subject, stage: int, theme: Theme, apply: Callable[[Subject], None]
    ) -> None:
        staged = stage_of(world, stage)
        super().__init__(parent)
        self._world, self._stage, self._apply = world, stage, apply
        self.session = Session(staged, theme, self)
        self.boards = BoardArea(self.session)
        self.panel, self.error = WorldEditorPanel(self.session, self.boards), ErrorLabel()
        self.panel.horizon.setMaximumHeight(0)  # a view of the exact answer, and no part of the world
        self.step = accessible(QSpinBox(minimum=1, maximum=_LAST_STEP), "Steps before the change")
        self.step.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.step.setValue(min(changes_of(world)[stage - 1].at_step, _LAST_STEP))
        when = row(label("After"), self.step, label("steps of a run, the world becomes what you make here."), None)
        tools = scroll_area(column(self.panel))
        tools.setFixedWidth(round(230 * theme.scale))
        body = row(tools, self.boards)
        buttons = lay_out_dialog(self, "Timed change", container(when), container(body), self.error)
        buttons.addButton("Keep this change", QDialogButtonBox.ButtonRole.AcceptRole)
        stack = self.session.document.undo_stack
        self.addAction("Undo", QKeySequence(QKeySequence.StandardKey.Undo), stack.undo)
        self.addAction("Redo", QKeySequence(QKeySequence.StandardKey.Redo), stack.redo)
        self.session.told.connect(lambda message, _: self.error.say(message))
        self.session.pipeline.analysed.connect(lambda: self.error.say(self.session.analysis.trouble))
        self.finished.connect(self.session.close)
        self.resize(min(960, parent.width()), min(620, parent.height()))

    def accept(self) -> None:
        with self.error.reporting():
            world = with_stage(self._world, self._stage, self.session.document.subject)
            changes = changes_of(world)
            change = changes[self._stage - 1].changed(at_step=self.step.value())
            if not change.set:
                self.error.say("Nothing changes yet. Edit the world here, or move a slider.")
                return
            self._apply(world.changed(changes=spliced(changes, self._stage - 1, change)))
            super().accept()
