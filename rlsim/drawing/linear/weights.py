"""The weights over a run, with the errors beside them (Sutton and Barto, figures 11.2, 11.5 and 11.6)."""

from dataclasses import replace

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from rlsim.drawing.board import Board
from rlsim.drawing.charts.data import curve_chart
from rlsim.drawing.charts.renderer import chart_data_figure
from rlsim.drawing.primitives.margins import draw_margins
from rlsim.drawing.run_forms import RunForm
from rlsim.drawing.theme import Theme
from rlsim.runs.view_state import HIDING_EXACT, BoardLayer, Hideable

_ERRORS = {"value-error": "√VE", "projected-bellman-error": "√PBE"}


class WeightsForm(RunForm):
    name = "weights"
    needs_curves = True

    def fits(self, board: Board) -> bool:
        return bool(board.view.layer is BoardLayer.VALUES and board.snapshot and "weights" in board.snapshot.curves)

    def draw(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        assert board.snapshot
        if Hideable.VALUES in board.view.hidden or board.predicting:
            draw_margins(qpainter, rect, "The weights are hidden", None, theme)
            return
        curves, may_show_errors = board.snapshot.curves, not board.view.hidden & HIDING_EXACT
        errors = [replace(curves[key].series[0], label=name) for key, name in _ERRORS.items() if key in curves]
        weights = [each for each in curves["weights"].series if not each.faded]
        curve = replace(curves["weights"], series=(*weights, *(errors if may_show_errors else ())))
        chart = curve_chart(curve, len(weights))
        chart_data_figure(replace(chart, conditions=(), y_label="weight")).paint(qpainter, rect, theme)


WEIGHTS = WeightsForm()
