"""What may be said of one state, given what the view hides."""

from rlsim.core.explanation import TableEntry, format_number
from rlsim.drawing.board import Board
from rlsim.drawing.visibility import visible_data
from rlsim.mdp.exact.differential import differential_solution
from rlsim.mdp.solution import Solution
from rlsim.runs.snapshot import LearnedTables
from rlsim.runs.view_state import HIDING_EXACT, BoardLayer, Hideable


def hidden_at(board: Board, state: int | None) -> frozenset[Hideable]:
    """What is hidden about a state, or with None about the world as a whole."""
    revealed = board.mdp is not None and state is not None and board.mdp.states[state] in board.view.revealed
    return frozenset() if revealed else board.view.hidden


def may_show_learned(board: Board, state: int | None = None) -> bool:
    explanation = board.snapshot.explanation if board.snapshot and board.predicting else None
    held_back = explanation is not None and explanation.updated is not None and explanation.updated.state == state
    return not held_back and Hideable.VALUES not in hidden_at(board, state)


def may_show_exact(board: Board, state: int | None = None) -> bool:
    """Exact action values, and all else that tells both how good things are and which action is best."""
    return not hidden_at(board, state)


def may_show_value(board: Board, state: int | None = None) -> bool:
    """The exact value of a state, which names no action."""
    return hidden_at(board, state) <= {Hideable.ARROWS}


def may_show_best(board: Board) -> bool:
    """What tells of the best actions, but not of their values."""
    return not board.view.hidden & {*HIDING_EXACT, Hideable.ARROWS}


def reference_solution(board: Board) -> tuple[Solution | None, str]:
    """What the canvas's numbers are or should tend to, and the mark after its V and Q."""
    finite = visible_data(board).within_horizon if board.mdp and board.view.steps_left else None
    if board.view.layer is BoardLayer.POLICY:
        return finite or board.painted, "π"
    if board.mdp and board.exact and visible_data(board).is_differential:
        return differential_solution(board.mdp, board.exact), "*"
    if snapshot := board.snapshot:
        return finite or snapshot.reference, snapshot.reference_name[1:]
    return finite or board.exact, "*"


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
