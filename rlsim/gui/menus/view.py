"""The View menu: layers, boards beside the main one, and hiding and revealing things for a class."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt

from rlsim.drawing.bellman_equation import revealed_equation
from rlsim.gui.shell.banners import BELLMAN_TOPIC
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.widgets.buttons import action_button
from rlsim.gui.workspace.layer_bar import show_layer
from rlsim.runs.view_state import LAYER_TITLES, Hideable

_TRAJECTORIES = 5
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
            show = partial(show_layer, self.session, layer)
            commands.add("View/Show", f"layer-{layer}", title, show, [f"Ctrl+{number}"])
        for part, title in _HIDEABLE_TITLES.items():
            commands.add_checkable("View/Hide", f"hide-{part}", title, partial(self._hide, part))
        toggle, tip = partial(commands.add_checkable, "View"), "Show the exact answer beside the learner."
        beside = toggle("beside", "Exact answer beside", boards.show_exact_beside, ["Ctrl+B"], "mdi6.compare", tip)
        tip = "Pin this moment as a board beside the live one."
        pin = commands.add("View", "pin", "Pin this moment", boards.pin, ["Ctrl+P"], "mdi6.pin-outline", tip)
        toggle("trajectories", "Trajectories", self._show_trajectories, ["Ctrl+T"], "", "Draw episodes of the policy.")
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

    def _show_trajectories(self, shown: bool) -> None:
        self.session.change_view(trajectories=(self.session.view.trajectories or _TRAJECTORIES) if shown else 0)

    def _show_view(self) -> None:
        layers = self.window.workspace.boards.canvas.painter.layers
        for layer in LAYER_TITLES:
            self.commands[f"layer-{layer}"].setEnabled(layer in layers)
        for part in Hideable:
            self.commands[f"hide-{part}"].setChecked(part in self.session.view.hidden)
        self.commands["trajectories"].setChecked(self.session.view.trajectories > 0)
        self.commands["trajectories"].setEnabled(self.window.workspace.boards.canvas.painter.draws_trajectories)
        self.commands["beside"].setVisible("exact" in layers)


class RevealPlugin(Plugin):
    """Reveals what is hidden, all at once or one state at a time with its Bellman equation. It needs no lesson."""

    def plug_in(self) -> None:
        tip = "Reveal the selected state, or else the next one that is hidden."
        add = partial(self.commands.add, "View/Reveal")
        add("reveal-state", "One state", self.reveal_state, ["R"], tip=tip)
        add("reveal-all", "Everything", self.reveal_all, ["Shift+R"])
        add("unreveal", "Take the last state back", self.take_back, ["U"])
        self.session.viewChanged.connect(self._enable)
        self.session.boardChanged.connect(self._show_equation)
        self.window.banners.claimed.connect(self.window.workspace.boards.reserve_banner_space)
        self._equation = ""
        self._enable()

    def reveal_state(self) -> None:
        board, revealed = self.session.board, self.session.view.revealed
        if mdp := board.mdp:
            chosen = [] if board.selected is None else [board.selected]
            live = np.flatnonzero(mdp.live)[: len(revealed) + 1].tolist()
            names = (mdp.states[state] for state in chosen + live)
            if name := next((name for name in names if name not in revealed), None):
                self.session.change_view(revealed=(*revealed, name))

    def reveal_all(self) -> bool:
        """Show everything, and return whether anything was hidden."""
        hidden = self.session.view.hidden
        self.session.change_view(hidden=frozenset(), revealed=())
        return bool(hidden)

    def take_back(self) -> None:
        self.session.change_view(revealed=self.session.view.revealed[:-1])

    def _enable(self) -> None:
        view = self.session.view
        self.commands.enable(view.hidden, "reveal-state", "reveal-all", "unreveal")
        if view.revealed and not view.hidden:  # otherwise those states would show when something is next hidden
            self.session.change_view(revealed=())

    def _show_equation(self) -> None:
        if (text := revealed_equation(self.session.board)) != self._equation:
            self._equation = text
            self.window.banners.post(BELLMAN_TOPIC, text, wrong=False)
