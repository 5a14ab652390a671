"""A board for a figure, where there is no window to put one together."""

from contextlib import suppress
from dataclasses import replace

from rlsim.core.errors import InputError
from rlsim.drawing.board import Board
from rlsim.drawing.painter import painter_for
from rlsim.mdp.evaluate import evaluate
from rlsim.runs.problem import Problem
from rlsim.runs.snapshot import Snapshot
from rlsim.runs.view import Layer, Secret, View
from rlsim.worlds.world import World


def posed(problem: Problem, view: View, snapshot: Snapshot | None = None) -> Board:
    """With all the exact values that the view can show."""
    subject = problem.subject
    board = Board(subject, snapshot=snapshot, view=view)
    if not isinstance(subject, World):
        return board
    with suppress(InputError):  # faults are drawn as in the window, and rewards with no total without exact values
        board = replace(board, mdp=problem.mdp)
        board = replace(board, exact=problem.exact)
        if snapshot and snapshot.reference is None:
            board = replace(board, snapshot=replace(snapshot, reference=snapshot.setup.reference()))
        if view.layer is Layer.POLICY:
            board = replace(board, painted=evaluate(problem.mdp, problem.policy("painted")))
    return board


def still(problem: Problem, snapshot: Snapshot | None = None, layer: Layer = Layer.VALUES, form: str = "") -> Board:
    """The exact answer, or where a run ended, with nothing pointing at its last update."""
    view = View(layer=layer, form=form or painter_for(problem.subject).still_form)
    return posed(problem, view, snapshot and replace(snapshot, explanation=None))


def blank(problem: Problem, layer: Layer = Layer.VALUES, form: str = "") -> Board:
    """The world alone, for a student to fill in. The policy layer keeps its painted arrows."""
    subject, painted = problem.subject, layer is Layer.POLICY
    hidden = frozenset({Secret.VALUES} if painted else {Secret.VALUES, Secret.ARROWS})
    view = View(layer=layer, form=form or painter_for(subject).still_form, hidden=hidden)
    board = Board(subject, view=view, title="The policy π" if painted else subject.name or subject.kind.capitalize())
    with suppress(InputError):
        return replace(board, mdp=problem.mdp)
    return board
