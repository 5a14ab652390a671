"""The true values, the best fit, the TD fixed point and the learner, over μ (Sutton and Barto, figure 9.1)."""

from contextlib import suppress

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError
from rlsim.core.explanation import TableEntry, format_number
from rlsim.drawing.board import Board
from rlsim.drawing.coordinates.picture import draw_rings
from rlsim.drawing.primitives.axis_ticks import AXIS_WIDTH
from rlsim.drawing.primitives.line_plot import LinePlot, PlotLine
from rlsim.drawing.primitives.margins import below_heading, draw_margins
from rlsim.drawing.primitives.markers import with_callouts
from rlsim.drawing.primitives.plane import Plane, PlaneAxis
from rlsim.drawing.primitives.shapes import box_at, fill_with, polygon_of
from rlsim.drawing.primitives.text import RIGHT, draw_text
from rlsim.drawing.run_forms import RunForm
from rlsim.drawing.theme import Theme, faded
from rlsim.drawing.visibility import visible_data
from rlsim.mdp.table import MDP
from rlsim.runs.linear.fit import FeatureFit, live_fit
from rlsim.runs.view_state import HIDING_EXACT, BoardLayer, Hideable

_MU_SHARE = 0.16  # of the height
_MAX_NAMED = 200  # states; more are numbered


class FitForm(RunForm):
    name = "fit"

    def fits(self, board: Board) -> bool:
        on_values = board.view.layer is BoardLayer.VALUES and board.view.steps_left is None
        return bool(on_values and board.mdp and board.snapshot and live_fit(board.snapshot.setup))

    def leads(self, board: Board) -> bool:
        return board.mdp is not None and _is_line(board.mdp)

    def draw(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        _FitPicture(rect, board, theme).draw(qpainter)

    def entry_at(self, point: QPointF, rect: QRectF, board: Board, theme: Theme) -> TableEntry | None:
        picture = _FitPicture(rect, board, theme)
        cell = picture.plot.plane.cell_at(point) or picture.strip.cell_at(point)
        return TableEntry(int(picture.states[cell[1]])) if cell else None


class _FitPicture:
    """The states that have actions run across, in the order of their one coordinate if they have one."""

    def __init__(self, rect: QRectF, board: Board, theme: Theme) -> None:
        assert board.mdp
        assert board.snapshot
        self._rect, self._board, self._theme, self._shown = rect, board, theme, visible_data(board)
        self._fit: FeatureFit = live_fit(board.snapshot.setup)  # type: ignore[assignment]
        self._may_show_exact = not board.view.hidden & {*HIDING_EXACT, Hideable.VALUES}
        self.states, x = _state_axis(board.mdp)
        body = below_heading(rect, theme)
        strip_height = _MU_SHARE * body.height() / theme.scale if self._may_show_exact else 0
        self.plot = LinePlot(body, x, self._lines(), theme, below=52 + strip_height)
        self.strip, area = Plane(body, x, self.plot.plane.y, theme), self.plot.plane.area
        self.strip.fit(
            QRectF(area.left(), area.bottom() + 16 * theme.scale, area.width(), strip_height * theme.scale), np.inf
        )

    def draw(self, qpainter: QPainter) -> None:
        with with_callouts(qpainter, self._rect, self._board, self._place_of, 11 * self._theme.scale, self._theme):
            draw_margins(qpainter, self._rect, self._heading(), None, self._theme)
            self.plot.draw(qpainter)
            self.strip.draw_x_axis(qpainter)
            if self._may_show_exact:
                self._draw_distribution(qpainter)
            draw_rings(qpainter, self._board, self._place_of, self._theme)

    def _heading(self) -> str:
        if not self._may_show_exact:
            return self._shown.title
        too_many = "" if self._fit.is_quick else "  ·  too many features to solve for the best fit"
        return f"Values, and how often each state is visited  ·  √VE is the error under μ{too_many}"

    def _lines(self) -> list[PlotLine]:
        fit, theme, lines = self._fit, self._theme, []
        if self._may_show_exact:
            lines.append(PlotLine("True values", fit.true_values[self.states], theme.ink, 1.5))
        if self._may_show_exact and fit.is_quick:
            lines.append(self._line("Best fit", fit.best_fit.values, 2)._replace(dashed=True))
            with suppress(InputError):
                if fit.td_fixed_point:
                    lines.append(self._line(fit.fixed_point_name, fit.td_fixed_point.values, 3)._replace(dashed=True))
        if self._shown.has_tables and not self._board.predicting:
            lines.append(self._line("Learned", self._shown.values, 0)._replace(width=2.5))
        return lines

    def _line(self, name: str, values: Floats, series: int) -> PlotLine:
        if self._may_show_exact:
            name += f", √VE {format_number(round(float(self._fit.value_error(values)), 9))}"
        return PlotLine(name, values[self.states], self._theme.series_colour(series))

    def _draw_distribution(self, qpainter: QPainter) -> None:
        theme, area, mu = self._theme, self.strip.area, self._fit.mu[self.states]
        top, peak = np.sort(np.r_[0, mu])[-2:]
        top = (
            1.15 * top if len(mu) > _MAX_NAMED and 0 < 3 * top < peak else peak
        )  # a start's spike would flatten the rest
        gap = 0.2 if self.strip.cell_width > 6 else 0
        columns = np.arange(len(mu))[:, None] + (0.5 - gap) * np.array([-1, -1, 1, 1])
        outline = self.strip.centres(0, columns)
        outline[..., 1] = area.bottom() - area.height() * np.outer(np.minimum(mu / top, 1), [0, 1, 1, 0])
        edge = outline if gap else np.r_[outline[0, :1], outline[:, 1:3].reshape(-1, 2), outline[-1, 3:]]
        fill_with(qpainter, faded(theme.muted, 0.55))
        qpainter.drawPolygon(polygon_of(edge))
        size, width = 13 * theme.scale, (AXIS_WIDTH + 4) * theme.scale
        beside = QRectF(area.left() - width - 8 * theme.scale, area.top(), width, size)
        if area.height() > 2 * size:
            draw_text(qpainter, beside, format_number(top, 2), theme.muted, size, align=RIGHT)
        if peak > top:
            words = QRectF(self.strip.cell(0, int(mu.argmax())).right(), area.top() - size, 0, size)
            draw_text(
                qpainter, words.adjusted(-width, 0, width, 0), f"↑ {format_number(peak, 2)}", theme.muted, 0.85 * size
            )
        beside.moveBottom(area.bottom())
        draw_text(qpainter, beside, "μ", theme.ink, 1.15 * size, bold=True, align=RIGHT)

    def _place_of(self, entry: TableEntry) -> QRectF | None:
        for column in np.flatnonzero(self.states == entry.state).tolist():
            side = 14 * self._theme.scale
            return box_at(self.plot.point(column, np.nan_to_num(self._shown.values[entry.state])), side, side)
        return None


def _is_line(mdp: MDP) -> bool:
    coordinates = mdp.coordinates
    return bool(coordinates and len(coordinates.axes) == 1 and np.isfinite(coordinates.points[mdp.live]).all())


def _state_axis(mdp: MDP) -> tuple[np.ndarray, PlaneAxis]:
    states = np.flatnonzero(mdp.live)
    if mdp.coordinates and _is_line(mdp):
        states = states[mdp.coordinates.points[states, 0].argsort()]
        return states, PlaneAxis(mdp.coordinates.axes[0], mdp.coordinates.points[states, 0])
    names = [mdp.states[state] for state in states.tolist()] if len(states) <= _MAX_NAMED else []
    return states, PlaneAxis("state" if names else "state, by number", np.arange(len(states), dtype=float), names)


FIT = FitForm()
