"""A graph as a table of its states: as many as fit, from the selected one on."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from rlsim.core.explanation import TableEntry, format_number
from rlsim.drawing.board import Board
from rlsim.drawing.primitives.margins import content_rect, draw_margins
from rlsim.drawing.primitives.markers import draw_ring, ringed_entries
from rlsim.drawing.primitives.shapes import inset
from rlsim.drawing.primitives.text import LEFT, RIGHT, draw_text, elided, shortened_list
from rlsim.drawing.theme import Theme, text_colour_on
from rlsim.drawing.visibility import VisibleData, visible_data
from rlsim.mdp.table import MDP
from rlsim.runs.view_state import BoardLayer

_MAX_ACTIONS = 8
_VALUE_HEADINGS = {BoardLayer.VISITS: "Updates", BoardLayer.ERROR: "Error"}


def table_headings(shown: VisibleData) -> tuple[str, str, str]:
    return "State", _VALUE_HEADINGS.get(shown.layer, "Value"), "Q-values" if shown.layer is BoardLayer.Q else "Policy"


def table_row(mdp: MDP, shown: VisibleData, state: int) -> tuple[str, str, str]:
    """A state's row, under `table_headings`."""
    pairs = mdp.pairs(state)
    if shown.layer is BoardLayer.Q and shown.q is not None:
        actions = [f"{mdp.action_name(pair)}: {shown.scale.text(shown.q[pair])}" for pair in pairs[: _MAX_ACTIONS + 1]]
    else:
        actions = [_choice(mdp, shown, pair) for pair in pairs if shown.arrows[pair] > 0]
    listed = shortened_list(actions, _MAX_ACTIONS)
    return mdp.states[state], shown.scale.text(shown.values[state], finer=1), listed if pairs else "(terminal)"


def _choice(mdp: MDP, shown: VisibleData, pair: int) -> str:
    share = f" {shown.arrows[pair]:.0%}" if shown.arrows[pair] < 1 else ""
    loss = 0 if shown.losses is None else shown.losses[pair]
    return mdp.action_name(pair) + share + (f" (costs {format_number(loss, 2)})" if loss > 0 else "")


class StateTable:
    def __init__(self, rect: QRectF, board: Board, theme: Theme) -> None:
        self.rect, self.board, self.theme = rect, board, theme
        self.area, self.height = content_rect(rect, theme), 24 * theme.scale
        count, room = board.mdp.state_count if board.mdp else 0, max(int(self.area.height() / self.height) - 2, 1)
        first = (board.selected or 0) // room * room
        self.states = range(first, min(first + room, count))

    def entry_at(self, point: QPointF) -> TableEntry | None:
        return next((TableEntry(state) for state in self.states if self._line(state).contains(point)), None)

    def draw(self, qpainter: QPainter) -> None:
        board, mdp, theme = self.board, self.board.mdp, self.theme
        if mdp is None:
            draw_margins(qpainter, self.rect, next((each.message for each in board.subject.faults()), ""), None, theme)
            return
        shown = visible_data(board)
        draw_margins(qpainter, self.rect, shown.title, shown.scale, theme)
        self._draw_row(qpainter, self.states.start - 1, table_headings(shown), None)
        for state in self.states:
            self._draw_row(qpainter, state, table_row(mdp, shown, state), shown)
        for entry, colour in ringed_entries(board, theme, "formula", "marks"):
            if entry.state in self.states:
                draw_ring(qpainter, self._line(entry.state), colour, 2, 4)
        if others := mdp.state_count - len(self.states):
            draw_text(qpainter, self._line(self.states.stop), f"and {others:,} more", theme.muted, 13 * theme.scale)

    def _line(self, state: int) -> QRectF:
        top = self.area.top() + (state - self.states.start + 1) * self.height
        return QRectF(self.area.left(), top, self.area.width(), self.height)

    def _draw_row(self, qpainter: QPainter, state: int, texts: tuple[str, str, str], shown: VisibleData | None) -> None:
        theme, line, size = self.theme, self._line(state), 14 * self.theme.scale
        qpainter.fillRect(QRectF(line.left(), line.bottom() - 0.5, line.width(), 1), theme.border)
        for column, (start, share) in enumerate([(0, 0.28), (0.28, 0.18), (0.48, 0.52)]):
            cell = QRectF(line.left() + start * line.width(), line.top(), share * line.width(), line.height())
            ink, align = theme.ink if shown else theme.muted, RIGHT if column == 1 else LEFT
            if shown and column == 1:
                qpainter.fillRect(inset(cell, 1), fill := shown.scale.colour(shown.values[state], theme))
                ink = text_colour_on(fill)
            cell = inset(cell, 6)
            draw_text(qpainter, cell, elided(texts[column], cell.width(), size), ink, size, shown is None, align)
