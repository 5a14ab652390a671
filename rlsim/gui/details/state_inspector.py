"""The State tab: the selected state's actions and outcomes, and its learned and exact values."""

from itertools import compress

from rlsim.core.explanation import TextTable, format_number
from rlsim.drawing.board import Board
from rlsim.drawing.hiding import hidden_at, may_show_exact, may_show_learned, may_show_value, reference_solution
from rlsim.gui.canvases.state_tooltip import is_unexplored
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.labels import label
from rlsim.gui.widgets.layouts import column, scroll_area
from rlsim.gui.widgets.listing_view import ListingView
from rlsim.gui.workspace.throttled_panel import ThrottledPanel
from rlsim.mdp.table import MDP
from rlsim.runs.view_state import HIDING_MODEL

_HIDDEN, _UNKNOWN = "hidden", "–"
_MAX_ACTIONS, _MAX_OUTCOMES = 200, 24


class StateInspector(ThrottledPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.summary = label("", "sentence", wrap=True)
        self.table = ListingView("Actions of the selected state", whole=True)
        self.setLayout(column(scroll_area(column(self.summary, self.table, spacing=2))))

    def refresh(self) -> None:
        board = self.session.composer.focus
        if board.mdp is None or board.selected is None or is_unexplored(board, board.selected):
            invitation = "Select a state on the canvas to see its outcomes, values and visits."
            self.summary.setText(invitation if board.selected is None else "The agent has not been here yet.")
            self.table.show_listing(TextTable((), ()))
            return
        self.summary.setText(_summary(board, board.mdp, board.selected))
        rows = tuple(_action_row(board, board.mdp, pair) for pair in board.mdp.pairs(board.selected)[:_MAX_ACTIONS])
        columns = ("Action", "Learned Q", f"Exact Q{reference_solution(board)[1]}", "Updates", "Leads to, and pays")
        # A column with nothing in it would take its room from the outcomes.
        kept = [any(text != _UNKNOWN for text in texts) for texts in zip(*rows, strict=True)]
        columns_kept, *rows_kept = (tuple(compress(texts, kept)) for texts in (columns, *rows))
        self.table.show_listing(TextTable(columns_kept, tuple(rows_kept)))


def _summary(board: Board, mdp: MDP, state: int) -> str:
    name, snapshot = mdp.quoted(mdp.states[state]), board.snapshot
    if not mdp.live[state]:
        return f"State {name} is terminal, so its value is 0."
    parts = [f"State {name}"]
    if snapshot and (tables := snapshot.tables):
        learned = format_number(tables.values[state]) if tables.known[state] else "unknown"
        parts += [f"learned V {learned if may_show_learned(board, state) else _HIDDEN}"]
        parts += [f"updates {tables.visits[state]:,}"]
    exact, mark = reference_solution(board)
    if exact and may_show_value(board, state):
        parts += [f"exact V{mark} {format_number(exact.values[state])}"]
    if mdp.action_counts[state] > _MAX_ACTIONS:
        parts += [f"the first {_MAX_ACTIONS} of {mdp.action_counts[state]:,} actions"]
    return "  ·  ".join(parts)


def _action_row(board: Board, mdp: MDP, pair: int) -> tuple[str, ...]:
    state, tables = int(mdp.state_of[pair]), board.snapshot.tables if board.snapshot else None
    exact, _ = reference_solution(board)
    learned = _UNKNOWN
    if tables and tables.q is not None and (tables.pair_known is None or tables.pair_known[pair]):
        learned = format_number(tables.q[pair])
    exact_text = format_number(exact.q[pair]) + (" best" if exact.best[pair] else "") if exact else _UNKNOWN
    return (
        mdp.action_name(pair),
        learned if may_show_learned(board, state) else _HIDDEN,
        exact_text if may_show_exact(board, state) else _HIDDEN,
        f"{tables.pair_visits[pair]:,}" if tables and tables.pair_visits is not None else _UNKNOWN,
        _HIDDEN if hidden_at(board, state) & HIDING_MODEL else _outcomes(mdp, pair),
    )


def _outcomes(mdp: MDP, pair: int) -> str:
    """Outcomes that differ only in how they are drawn are merged."""
    table, probabilities = mdp.table, dict[tuple[int, float, float], float]()
    for outcome in mdp.outcomes(pair):
        stays = table.ends[outcome] and mdp.live[table.next_state[outcome]]
        key = -1 if stays else int(table.next_state[outcome]), table.reward[outcome], table.spread[outcome]
        probabilities[key] = probabilities.get(key, 0) + table.probability[outcome]
    likeliest = sorted(probabilities.items(), key=lambda each: -each[1])[:_MAX_OUTCOMES]
    texts = [
        f"{format_number(100 * probability, 1)}% {'ends' if state < 0 else f'to {mdp.states[state]}'} "
        f"for {format_number(reward)}" + (f" ± {format_number(spread)}" if spread else "")
        for (state, reward, spread), probability in likeliest
    ]
    return ";  ".join([*texts, "…"] if len(probabilities) > _MAX_OUTCOMES else texts)
