"""The forms of a board that belong to its learner, and so are offered on any kind of world."""

from abc import ABC, abstractmethod
from functools import cache
from pkgutil import resolve_name

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from rlsim.core.explanation import TableEntry
from rlsim.drawing.board import Board
from rlsim.drawing.theme import Theme

_RUN_FORMS = (
    "rlsim.drawing.linear.fit:FIT",
    "rlsim.drawing.linear.differential:LINES",
    "rlsim.drawing.linear.features:FEATURES",
    "rlsim.drawing.linear.weights:WEIGHTS",
    "rlsim.drawing.network.forms:NETWORK",
    "rlsim.drawing.network.forms:CRITIC",
)


class RunForm(ABC):
    """It takes the place of the world's own picture while `ViewState.form` is its `name`."""

    name: str
    aspect = 1.6
    needs_curves = False  # it draws a run's past, which only a timeline's snapshots hold

    @abstractmethod
    def fits(self, board: Board) -> bool: ...

    def leads(self, board: Board) -> bool:
        """Whether a board that it fits opens with it."""
        return False

    @abstractmethod
    def draw(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None: ...

    def entry_at(self, point: QPointF, rect: QRectF, board: Board, theme: Theme) -> TableEntry | None:
        return None


@cache
def run_forms() -> tuple[RunForm, ...]:
    return tuple(map(resolve_name, _RUN_FORMS))


def shown_run_form(board: Board) -> RunForm | None:
    """The one that the board is drawn in, if any."""
    wanted = board.view.form
    named = (form for form in run_forms() if form.name == wanted or not wanted)
    return next((form for form in named if form.fits(board) and (wanted or form.leads(board))), None)
