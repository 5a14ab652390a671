"""The View menu: layers, boards beside the live one, and what is hidden from the class."""

from functools import partial

from PySide6.QtCore import Qt

from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.widgets.buttons import action_button
from rlsim.gui.workspace.layer_bar import LAYER_TITLES
from rlsim.runs.view_state import Hideable

_HIDEABLE_TITLES = {
    Hideable.VALUES: "Values",
    Hideable.ARROWS: "Best actions",
    Hideable.MODEL: "The model",
    Hideable.MEANS: "True means",
    Hideable.EXACT: "The exact answer",
}


class ViewMenuPlugin(Plugin):
    def plug_in(self) -> None:
        commands, workspace, boards = self.commands, self.window.workspace, self.window.workspace.boards
        commands.menu("View").addSeparator()
        for number, (layer, title) in enumerate(LAYER_TITLES.items(), 1):
            show = partial(self.session.change_view, layer=layer)
            commands.add("View/Show", f"layer-{layer}", title, show, [f"Ctrl+{number}"])
        for part, title in _HIDEABLE_TITLES.items():
            commands.add_checkable("View/Hide", f"hide-{part}", title, partial(self._hide, part))
        toggle, tip = partial(commands.add_checkable, "View"), "Show the exact answer beside the learner."
        beside = toggle("beside", "Exact answer beside", boards.show_exact_beside, ["Ctrl+B"], "mdi6.compare", tip)
        tip = "Pin this moment as a board beside the live one."
        pin = commands.add("View", "pin", "Pin this moment", boards.pin, ["Ctrl+P"], "mdi6.pin-outline", tip)
        commands.add("View", "unpin", "Unpin all", boards.unpin_all)
        for action in beside, pin:
            button = action_button(action)
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
            workspace.timeline.buttons.addWidget(button)
        self.session.viewChanged.connect(self._show_view)
        self._show_view()

    def _hide(self, part: Hideable, hidden: bool) -> None:
        parts = self.session.view.hidden
        self.session.change_view(hidden=parts | {part} if hidden else parts - {part})

    def _show_view(self) -> None:
        layers = self.window.workspace.boards.canvas.painter.layers
        for layer in LAYER_TITLES:
            self.commands[f"layer-{layer}"].setEnabled(layer in layers)
        for part in Hideable:
            self.commands[f"hide-{part}"].setChecked(part in self.session.view.hidden)
        self.commands["beside"].setVisible("exact" in layers)
