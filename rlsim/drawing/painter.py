"""What draws one kind of subject. A painter holds no widgets, so it serves screen, export and notebooks alike."""

from abc import ABC, abstractmethod
from pkgutil import resolve_name

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from rlsim.core.explanation import TableEntry
from rlsim.core.subject import Subject
from rlsim.drawing.board import Board
from rlsim.drawing.primitives.shapes import painter_state
from rlsim.drawing.run_forms import run_forms, shown_run_form
from rlsim.drawing.theme import LIGHT, Theme
from rlsim.drawing.visibility import visible_data
from rlsim.runs.view_state import BoardLayer

WORLD = "world"  # the name of a painter's only form, once a learner adds others


class BoardPainter(ABC):
    layers: tuple[BoardLayer, ...] = tuple(BoardLayer)  # those that it can draw, in the order of their tabs
    forms: tuple[str, ...] = ()  # what `ViewState.form` may be, the usual one first; empty where there is only one
    draws_trajectories = False  # whether it follows `ViewState.trajectories`
    export_form = ""  # the form for a figure in which nothing is being played, if that is not the usual one
    values_form = ""  # the form that shows the states' values alone, if that is not the usual one
    exact_title = "Exact answer"  # of that layer's tab

    def offered_forms(self, board: Board) -> tuple[str, ...]:
        """Its own forms that suit this board, and those of the board's learner. The one that it opens with is first."""
        own, fitting = self.forms_for(board), [form for form in run_forms() if form.fits(board)]
        names = dict.fromkeys(form.name for form in fitting if form.leads(board))
        names |= dict.fromkeys(own or ((WORLD,) if fitting else ()))
        return tuple(names | dict.fromkeys(form.name for form in fitting))

    def forms_for(self, board: Board) -> tuple[str, ...]:
        """Those of `forms` that suit this board."""
        return self.forms

    def aspect(self, board: Board) -> float:
        """The width over the height of a picture that this board fills well."""
        return 4 / 3

    def aspects(self, board: Board) -> tuple[float, ...]:
        """The same, for each of the ways in which it can lay the board out."""
        return (self.aspect(board),)

    def shows_answer(self, board: Board) -> bool:
        """Whether the numbers on the board are the answer, and not a run's."""
        return bool(board.mdp and board.exact and visible_data(board).is_exact)

    def colour_limit(self, board: Board) -> float | None:
        """Where the board's own colour scale ends. None if it shows no values."""
        return shown.scale.limit if board.mdp and (shown := visible_data(board)).has_values else None

    def paint(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        """Draw inside `rect`, which the caller has filled with `theme.panel`, and leave `qpainter` as it was."""
        with painter_state(qpainter):
            form = shown_run_form(board)
            (form.draw if form else self._draw)(qpainter, rect, board, theme)

    @abstractmethod
    def _draw(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None: ...

    def entry_at(self, point: QPointF, rect: QRectF, board: Board, theme: Theme = LIGHT) -> TableEntry | None:
        """The state or action drawn at `point`. The theme matters because its text size moves things."""
        return None


def painter_for(subject: Subject) -> BoardPainter:
    """The `PAINTER` of the module that the subject is `drawn_as`."""
    painter: BoardPainter = resolve_name(f"rlsim.drawing.{subject.drawn_as}:PAINTER")
    return painter
