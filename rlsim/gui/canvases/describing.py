"""What may be said of one state, given what the view hides."""

from rlsim.core.explanation import Entry, number
from rlsim.drawing.board import Board
from rlsim.drawing.shown import shown
from rlsim.mdp.solution import Solution
from rlsim.runs.snapshot import Tables
from rlsim.runs.view import HIDING_EXACT, Layer, Secret


def secrets_at(board: Board, state: int | None) -> frozenset[Secret]:
    """What is hidden about a state, or with None about the world as a whole."""
    revealed = board.mdp is not None and state is not None and board.mdp.states[state] in board.view.revealed
    return frozenset() if revealed else board.view.hidden


def may_show_learned(board: Board, state: int | None = None) -> bool:
    explanation = board.snapshot.explanation if board.snapshot and board.predicting else None
    held_back = explanation is not None and explanation.updated is not None and explanation.updated.state == state
    return not held_back and Secret.VALUES not in secrets_at(board, state)


def may_show_exact(board: Board, state: int | None = None) -> bool:
    """Exact action values, and all else that tells both how good things are and which action is best."""
    return not secrets_at(board, state)


def may_show_value(board: Board, state: int | None = None) -> bool:
    """The exact value of a state, which names no action."""
    return secrets_at(board, state) <= {Secret.ARROWS}


def may_show_best(board: Board) -> bool:
    """What tells of the best actions, but not of their values."""
    return not board.view.hidden & {*HIDING_EXACT, Secret.ARROWS}


def reference_of(board: Board) -> tuple[Solution | None, str]:
    """What the canvas's numbers are or should tend to, and the mark after its V and Q."""
    if board.view.layer is Layer.POLICY:
        return board.painted, "π"
    snapshot = board.snapshot
    return (snapshot.reference, snapshot.reference_name[1:]) if snapshot else (board.exact, "*")


def is_uncharted(board: Board, state: int) -> bool:
    """Where the model is hidden and the agent has not been, even being terminal is a secret."""
    return Secret.MODEL in board.view.hidden and not shown(board).model[state]


def describe(board: Board, entry: Entry) -> str:
    """A tooltip's text."""
    if board.mdp is None or is_uncharted(board, entry.state):
        return ""
    state, pair, snapshot = entry.state, entry.pair, board.snapshot
    lines = [board.mdp.states[state] + ("" if pair is None else f", {board.mdp.action_name(pair)}")]
    tables = snapshot.tables if snapshot else None
    if tables and tables.known[state] and may_show_learned(board, state):
        lines.append(_learned_text(tables, entry))
    exact, mark = reference_of(board)
    if exact and pair is None and may_show_value(board, state):
        lines.append(f"Exact V{mark} = {number(exact.values[state])}")
    if exact and pair is not None and may_show_exact(board, state):
        lines.append(f"Exact Q{mark} = {number(exact.q[pair])}")
    return "\n".join(lines)


def _learned_text(tables: Tables, entry: Entry) -> str:
    if entry.pair is None or tables.q is None:
        return f"Learned V = {number(tables.values[entry.state])}, updates here: {tables.visits[entry.state]:,}"
    if tables.pair_known is not None and not tables.pair_known[entry.pair]:
        return "Not updated yet"
    updates = "" if tables.pair_visits is None else f", updates here: {tables.pair_visits[entry.pair]:,}"
    return f"Learned Q = {number(tables.q[entry.pair])}{updates}"
