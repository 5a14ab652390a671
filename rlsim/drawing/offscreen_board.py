"""A board for a figure, where there is no window to put one together."""

from contextlib import suppress
from dataclasses import replace

from rlsim.core.errors import InputError
from rlsim.core.subject import Capability
from rlsim.drawing.board import Board
from rlsim.drawing.painter import painter_for
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.solution import Solution
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.snapshot import Snapshot
from rlsim.runs.view_state import BoardLayer, Hideable, ViewState


def offscreen_board(problem: CompiledWorld, view: ViewState, snapshot: Snapshot | None = None) -> Board:
    """With all the exact values that the view can show."""
    board = Board(problem.subject, snapshot=snapshot, view=view)
    if not problem.subject.has(Capability.TABLE):
        with suppress(InputError):
            return replace(board, reference=problem.reference_answer())
        return board
    with suppress(InputError):  # faults are drawn as in the window, and rewards with no total without exact values
        board = replace(board, mdp=problem.mdp)
        board = replace(board, exact=problem.exact)
        if snapshot and snapshot.reference is None:
            board = replace(board, snapshot=replace(snapshot, reference=snapshot.setup.reference()))
        if view.layer is BoardLayer.POLICY:
            board = replace(board, painted=evaluate(problem.mdp, problem.policy("painted")))
    return board


def solved_board(
    problem: CompiledWorld, snapshot: Snapshot | None = None, layer: BoardLayer = BoardLayer.VALUES, form: str = ""
) -> Board:
    """The exact answer, or where a run ended, with nothing pointing at its last update."""
    view = ViewState(layer=layer, form=form or painter_for(problem.subject).export_form)
    return replace(offscreen_board(problem, view, snapshot and replace(snapshot, explanation=None)), still=True)


def horizon_board(
    problem: CompiledWorld, answer: Solution, layer: BoardLayer = BoardLayer.VALUES, form: str = ""
) -> Board:
    """The exact answer for a finite horizon."""
    view = ViewState(layer=layer, form=form or painter_for(problem.subject).export_form)
    return Board(problem.subject, problem.mdp, answer, view=view)


def blank_board(problem: CompiledWorld, layer: BoardLayer = BoardLayer.VALUES, form: str = "") -> Board:
    """The world alone, for a student to fill in. The policy layer keeps its painted arrows."""
    subject, painted = problem.subject, layer is BoardLayer.POLICY
    hidden = frozenset({Hideable.VALUES} if painted else {Hideable.VALUES, Hideable.ARROWS})
    view = ViewState(layer=layer, form=form or painter_for(subject).export_form, hidden=hidden)
    board = Board(subject, view=view, title="The policy π" if painted else subject.name or subject.kind.capitalize())
    with suppress(InputError):
        return replace(board, mdp=problem.mdp)
    return board
