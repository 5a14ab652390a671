"""What a canvas says of one state, given what the view hides."""

from rlsim.core.explanation import TableEntry, format_number
from rlsim.drawing.board import Board
from rlsim.drawing.hiding import may_show_exact, may_show_learned, may_show_value, reference_solution
from rlsim.drawing.visibility import visible_data
from rlsim.runs.snapshot import LearnedTables
from rlsim.runs.view_state import Hideable


def is_unexplored(board: Board, state: int) -> bool:
    """Where the model is hidden and the agent has not been, even being terminal is a secret."""
    return Hideable.MODEL in board.view.hidden and not visible_data(board).model[state]


def entry_tooltip(board: Board, entry: TableEntry) -> str:
    """A tooltip's text."""
    if board.mdp is None or is_unexplored(board, entry.state):
        return ""
    state, pair, snapshot = entry.state, entry.pair, board.snapshot
    lines = [board.mdp.states[state] + ("" if pair is None else f", {board.mdp.action_name(pair)}")]
    tables = snapshot.tables if snapshot else None
    if tables and tables.known[state] and may_show_learned(board, state):
        lines.append(_learned_text(tables, entry))
    exact, mark = reference_solution(board)
    if exact and pair is None and may_show_value(board, state):
        lines.append(f"Exact V{mark} = {format_number(exact.values[state])}")
    if exact and pair is not None and may_show_exact(board, state):
        lines.append(f"Exact Q{mark} = {format_number(exact.q[pair])}")
    return "\n".join(lines)


def _learned_text(tables: LearnedTables, entry: TableEntry) -> str:
    if entry.pair is None or tables.q is None:
        return f"Learned V = {format_number(tables.values[entry.state])}, updates here: {tables.visits[entry.state]:,}"
    if tables.pair_known is not None and not tables.pair_known[entry.pair]:
        return "Not updated yet"
    updates = "" if tables.pair_visits is None else f", updates here: {tables.pair_visits[entry.pair]:,}"
    return f"Learned Q = {format_number(tables.q[entry.pair])}{updates}"
