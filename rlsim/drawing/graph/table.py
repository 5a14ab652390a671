"""A graph as a table of its states: as many as fit, from the selected one on."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from rlsim.core.explanation import Entry, number
from rlsim.drawing.board import Board
from rlsim.drawing.margins import draw_margins, elided, within_margins
from rlsim.drawing.marks import Align, draw_ring, draw_text, inset
from rlsim.drawing.shown import Shown, shown
from rlsim.drawing.theme import Theme, ink_on
from rlsim.mdp.table import MDP
from rlsim.runs.view import Layer

_MOST_ACTIONS = 8
_VALUE_HEADINGS = {Layer.VISITS: "Updates", Layer.ERROR: "Error"}


def headings(seen: Shown) -> tuple[str, str, str]:
    return "State", _VALUE_HEADINGS.get(seen.layer, "Value"), "Q-values" if seen.layer is Layer.Q else "Policy"


def cells(mdp: MDP, seen: Shown, state: int) -> tuple[str, str, str]:
    """A state's row, under `headings`."""
    pairs = mdp.pairs(state)
    if seen.layer is Layer.Q and seen.q is not None:
        actions = [f"{mdp.action_name(pair)}: {seen.scale.text(seen.q[pair])}" for pair in pairs[: _MOST_ACTIONS + 1]]
    else:
        actions = [_choice(mdp, seen, pair) for pair in pairs if seen.arrows[pair] > 0]
    listed = ", ".join(actions[:_MOST_ACTIONS]) + ", …" * (len(actions) > _MOST_ACTIONS)
    return mdp.states[state], seen.scale.text(seen.values[state], finer=1), listed if pairs else "(terminal)"


def _choice(mdp: MDP, seen: Shown, pair: int) -> str:
    share = f" {seen.arrows[pair]:.0%}" if seen.arrows[pair] < 1 else ""
    cost = f" (costs {number(seen.losses[pair], 2)})" if seen.losses is not None and seen.losses[pair] > 0 else ""
    return mdp.action_name(pair) + share + cost


class StateTable:
    def __init__(self, rect: QRectF, board: Board, theme: Theme) -> None:
        self.rect, self.board, self.theme = rect, board, theme
        self.area, self.height = within_margins(rect, theme), 24 * theme.scale
        count, room = board.mdp.state_count if board.mdp else 0, max(int(self.area.height() / self.height) - 2, 1)
        first = (board.selected or 0) // room * room
        self.states = range(first, min(first + room, count))

    def entry_at(self, point: QPointF) -> Entry | None:
        return next((Entry(state) for state in self.states if self._line(state).contains(point)), None)

    def paint(self, qpainter: QPainter) -> None:
        board, mdp, theme = self.board, self.board.mdp, self.theme
        if mdp is None:
            draw_margins(qpainter, self.rect, next((each.message for each in board.subject.faults()), ""), None, theme)
            return
        seen = shown(board)
        draw_margins(qpainter, self.rect, seen.title, seen.scale, theme)
        self._paint_row(qpainter, self.states.start - 1, headings(seen), None)
        for state in self.states:
            self._paint_row(qpainter, state, cells(mdp, seen, state), seen)
        rings = [(entry, theme.role(role)) for entry, role in seen.highlights]
        for entry, colour in rings + [(mark.entry, theme.tone(mark.tone)) for mark in board.marks]:
            if entry.state in self.states:
                draw_ring(qpainter, self._line(entry.state), colour, 2, 4)
        if others := mdp.state_count - len(self.states):
            draw_text(qpainter, self._line(self.states.stop), f"and {others:,} more", theme.muted, 13 * theme.scale)

    def _line(self, state: int) -> QRectF:
        top = self.area.top() + (state - self.states.start + 1) * self.height
        return QRectF(self.area.left(), top, self.area.width(), self.height)

    def _paint_row(self, qpainter: QPainter, state: int, texts: tuple[str, str, str], seen: Shown | None) -> None:
        theme, line, size = self.theme, self._line(state), 14 * self.theme.scale
        qpainter.fillRect(QRectF(line.left(), line.bottom() - 0.5, line.width(), 1), theme.border)
        for column, (start, share) in enumerate([(0, 0.28), (0.28, 0.18), (0.48, 0.52)]):
            cell = QRectF(line.left() + start * line.width(), line.top(), share * line.width(), line.height())
            ink, align = theme.ink if seen else theme.muted, Align.AlignRight if column == 1 else Align.AlignLeft
            if seen and column == 1:
                qpainter.fillRect(inset(cell, 1), fill := seen.scale.colour(seen.values[state], theme))
                ink = ink_on(fill)
            cell = inset(cell, 6)
            draw_text(qpainter, cell, elided(texts[column], cell.width(), size), ink, size, seen is None, align)
