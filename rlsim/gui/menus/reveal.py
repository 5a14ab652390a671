"""Showing what is hidden, whole or one state at a time with its arithmetic. It needs no lesson."""

from functools import partial

import numpy as np

from rlsim.gui.details.bellman_equation import revealed_equation
from rlsim.gui.shell.banners import BELLMAN_TOPIC
from rlsim.gui.shell.plugin import Plugin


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
