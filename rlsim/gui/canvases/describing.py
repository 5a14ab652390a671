"""What may be said of one state, given what the view hides."""

from rlsim.core.explanation import Entry, number
from rlsim.drawing.board import Board
from rlsim.mdp.solution import Solution
from rlsim.runs.view import Secret


def secrets_at(board: Board, state: int | None) -> frozenset[Secret]:
    """What is hidden about a state, or with None about the world as a whole."""
    revealed = board.mdp is not None and state is not None and board.mdp.states[state] in board.view.revealed
    return frozenset() if revealed else board.view.hidden


def may_show_learned(board: Board, state: int | None = None) -> bool:
    explanation = board.snapshot.explanation if board.snapshot and board.predicting else None
    held_back = explanation is not None and explanation.updated is not None and explanation.updated.state == state
    return not held_back and Secret.VALUES not in secrets_at(board, state)


def may_show_exact(board: Board, state: int | None = None) -> bool:
    """Exact values give away the model, the true means and the best actions too, so any secret hides them."""
    return not secrets_at(board, state)


def reference_of(board: Board) -> Solution | None:
    """What the run should tend to."""
    return board.snapshot.reference if board.snapshot else board.exact


def describe(board: Board, entry: Entry) -> str:
    """A tooltip's text."""
    if board.mdp is None:
        return ""
    state, pair, snapshot = entry.state, entry.pair, board.snapshot
    lines = [board.mdp.states[state] + ("" if pair is None else f", {board.mdp.action_name(pair)}")]
    tables = snapshot.tables if snapshot else None
    if tables and tables.known[state] and may_show_learned(board, state):
        learned = ("V", tables.values[state]) if pair is None or tables.q is None else ("Q", tables.q[pair])
        lines.append(f"Learned {learned[0]} = {number(learned[1])}, updates here: {tables.visits[state]:,}")
    exact = reference_of(board)
    if exact and may_show_exact(board, state):
        lines.append(
            f"Exact V = {number(exact.values[state])}" if pair is None else f"Exact Q = {number(exact.q[pair])}"
        )
    return "\n".join(lines)
