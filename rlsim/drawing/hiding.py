"""What may be said of a state or plotted of a run, given what the view hides."""

from dataclasses import replace

from rlsim.drawing.board import Board
from rlsim.drawing.visibility import visible_data
from rlsim.mdp.exact.differential import differential_solution
from rlsim.mdp.solution import Solution
from rlsim.runs.snapshot import LearningCurve
from rlsim.runs.view_state import HIDING_EXACT, BoardLayer, Hideable

_OF_VALUES = "watched", "residual", "weights", "policy-value"
_OF_BEST_ACTIONS = "optimal-action", "regret"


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


def visible_curves(board: Board) -> dict[str, LearningCurve]:
    """The snapshot's curves, except those that would reveal something hidden."""
    curves = dict(board.snapshot.curves) if board.snapshot else {}
    revealing = {key for key, curve in curves.items() if curve.exact and board.view.hidden & HIDING_EXACT}
    revealing.update(() if may_show_learned(board) else _OF_VALUES)
    revealing.update(_OF_BEST_ACTIONS if Hideable.ARROWS in board.view.hidden else ())
    shown = {key: curve for key, curve in curves.items() if key not in revealing}
    return shown if may_show_value(board) else {key: replace(curve, levels={}) for key, curve in shown.items()}
