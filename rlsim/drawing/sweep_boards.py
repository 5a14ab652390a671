"""The board beside a planner's: the last sweep's values, or the greedy policy (Sutton and Barto, figure 4.1)."""

from dataclasses import replace

import numpy as np

from rlsim.algorithms.engine.sweep_loop import TIE
from rlsim.core.number_phrases import subscripted
from rlsim.drawing.board import Board
from rlsim.drawing.visibility import visible_data
from rlsim.mdp.look_ahead import look_ahead
from rlsim.mdp.policies import greedy_actions
from rlsim.runs.view_state import BoardLayer, SweepBeside


def sweep_board(board: Board) -> Board | None:
    """The board that the view asks for beside this one. None unless it shows a planner's values."""
    snapshot, sweep, beside = board.snapshot, board.sweep, board.view.sweep_beside
    if not (snapshot and snapshot.tables and sweep and board.mdp and beside is not SweepBeside.NOTHING):
        return None
    if board.view.layer is not BoardLayer.VALUES or visible_data(board).is_exact:
        return None
    tables, explanation, title = replace(snapshot.tables, q=None), None, ""
    if beside is SweepBeside.GREEDY:
        best = greedy_actions(board.mdp, look_ahead(board.mdp, tables.values), TIE)
        tables = replace(tables, values=np.full_like(tables.values, np.nan), arrows=best.astype(float))
        title = f"Greedy policy for {subscripted('V', sweep.k)}"
    else:
        name, values = sweep.previous
        tables = replace(tables, values=values, arrows=np.zeros_like(tables.arrows), title=name)
        if (update := board.explanation) and update.updated and sweep.has_previous:
            read = sweep.read_from_previous(update.updated.state)
            explanation = replace(update, updated=None, sources=tuple(e for e in update.sources if read[e.state]))
    snapshot = replace(snapshot, tables=tables, explanation=explanation, extra=None)
    limit = board.colour_limit or visible_data(board).scale.limit
    board = replace(board, selected=None, marks=(), predicting=False, flash={})
    return replace(board, snapshot=snapshot, title=title, colour_limit=limit)


def sweep_captions(board: Board) -> tuple[str, str]:
    """The captions of a planner's board and of the one beside it."""
    if (sweep := board.sweep) is None:
        return "", ""
    if board.view.sweep_beside is SweepBeside.GREEDY:
        return subscripted("V", sweep.k), "Greedy policy"
    if sweep.has_previous:
        return subscripted("V", sweep.k), subscripted("V", sweep.k - 1)
    return f"{subscripted('V', sweep.k + 1)} will be written here", subscripted("V", sweep.k)


def with_sweep_board(board: Board) -> tuple[tuple[Board, ...], tuple[str, ...]] | None:
    """The board and the one beside it from left to right, and their captions."""
    if (other := sweep_board(board)) is None:
        return None
    direction = -1 if board.view.sweep_beside is SweepBeside.PREVIOUS else 1
    return (board, other)[::direction], sweep_captions(board)[::direction]
