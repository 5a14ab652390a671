"""Showing what is hidden, whole or one state at a time with its arithmetic. It needs no lesson."""

import numpy as np

from rlsim.gui.details.bellman_equation import revealed_equation
from rlsim.gui.shell.banners import BELLMAN_TOPIC
from rlsim.gui.shell.plugin import Plugin


class RevealPlugin(Plugin):
    def plug_in(self) -> None:
        tip = "Reveal the selected state, or else the next one that is hidden."
        self._actions = [
            self.commands.add("View/Reveal", "reveal-state", "One state", self.reveal_state, ["R"], tip=tip),
            self.commands.add("View/Reveal", "reveal-all", "Everything", self.reveal_all, ["Shift+R"]),
            self.commands.add("View/Reveal", "unreveal", "Take the last state back", self.take_back, ["U"]),
        ]
        self.session.viewChanged.connect(self._enable)
        self.session.boardChanged.connect(self._show_working)
        self.window.banners.claimed.connect(self.window.workspace.boards.reserve_banner_space)
        self._working = ""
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
        """False if nothing was hidden."""
        hidden = self.session.view.hidden
        self.session.change_view(hidden=frozenset(), revealed=())
        return bool(hidden)

    def take_back(self) -> None:
        self.session.change_view(revealed=self.session.view.revealed[:-1])

    def _enable(self) -> None:
        view = self.session.view
        for action in self._actions:
            action.setEnabled(bool(view.hidden))
        if view.revealed and not view.hidden:  # or they would be in sight as soon as something is hidden again
            self.session.change_view(revealed=())

    def _show_working(self) -> None:
        if (text := revealed_equation(self.session.board)) != self._working:
            self._working = text
            self.window.banners.post(BELLMAN_TOPIC, text, wrong=False)
