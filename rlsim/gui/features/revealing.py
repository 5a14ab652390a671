"""Showing what is hidden, whole or one state at a time with its arithmetic. It needs no lesson."""

import numpy as np

from rlsim.core.explanation import factor, number
from rlsim.drawing.board import Board
from rlsim.drawing.shown import shown
from rlsim.gui.features.feature import Feature
from rlsim.runs.view import Layer

_MOST_TERMS = 4


class Revealing(Feature):
    def plug_in(self) -> None:
        tip = "Reveal the selected state, or else the next one that is hidden."
        self._actions = [
            self.commands.add("View/Reveal", "reveal-state", "One state", self.reveal_state, ["R"], tip=tip),
            self.commands.add("View/Reveal", "reveal-all", "Everything", self.reveal_all, ["Shift+R"]),
            self.commands.add("View/Reveal", "unreveal", "Take the last state back", self.take_back, ["U"]),
        ]
        self.session.viewChanged.connect(self._enable)
        self.session.boardChanged.connect(self._show_working)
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
        if (text := working(self.session.board)) != self._working:
            self._working = text
            self.window.banners.post("working", text, wrong=False)


def working(board: Board) -> str:
    """The Bellman equation of the state that was revealed last. A value that is still hidden stays a symbol."""
    mdp, view = board.mdp, board.view
    state = mdp.states.find(view.revealed[-1]) if mdp and view.hidden and view.revealed else None
    if mdp is None or state is None or view.layer is Layer.Q or not (seen := shown(board)).is_exact:
        return ""
    chances = {pair: seen.arrows[pair] for pair in mdp.pairs(state) if seen.arrows[pair] > 0}
    if sum(chances.values()) > 1.5:  # tied best actions, of which any one will do
        chances = {next(iter(chances)): 1.0}
    table, terms = mdp.table, dict[str, float]()
    for pair, chance in chances.items():
        for outcome in mdp.outcomes(pair):
            following = int(table.next_state[outcome])
            value = 0.0 if table.ends[outcome] else seen.values[following]
            ahead = f"V({mdp.states[following]})" if np.isnan(value) else factor(value)
            term = f"{number(table.reward[outcome])} + {number(mdp.gamma)} × {ahead}"
            terms[term] = terms.get(term, 0) + chance * table.probability[outcome]
    if not terms or np.isnan(seen.values[state]):
        return ""
    parts = [term if len(terms) == 1 else f"{number(chance)} × ({term})" for term, chance in terms.items()]
    arithmetic = " + ".join(parts[:_MOST_TERMS] + ["…"] * (len(parts) > _MOST_TERMS))
    return f"V({mdp.states[state]}) = {arithmetic} = {number(seen.values[state])}"
