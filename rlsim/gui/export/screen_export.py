"""What the window shows now, as figures and tables. What is hidden on screen is missing from them too."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTableView
from shiboken6 import isValid

from rlsim.api.display.report import TableData
from rlsim.core.errors import InputError
from rlsim.drawing.board import Board
from rlsim.drawing.charts.renderer import chart_data_figure, chart_figure
from rlsim.drawing.export.figure import Figure, board_figure
from rlsim.drawing.rlhf_boards import page_boards
from rlsim.drawing.visibility import visible_data
from rlsim.files.tables.writer import CellValue
from rlsim.gui.canvases.board_view import BoardView
from rlsim.gui.compare.plugin import ComparePlugin
from rlsim.gui.policies.board_policy import which_board
from rlsim.gui.policies.rollout_panel import RolloutPanel
from rlsim.runs.metrics import progress_text
from rlsim.runs.race.run import RaceSnapshot

if TYPE_CHECKING:
    from rlsim.gui.shell.main_window import MainWindow


def main_figure(window: "MainWindow", still: bool = True) -> Figure:
    """What fills the middle of the window: the comparison's plot, a page of human feedback, or else all the boards.

    A `still` leaves out the agent and the last update's outlines, unless the class is to predict that update.
    """
    if plotted := window.plugin(ComparePlugin).plotted:
        return chart_figure(plotted)
    if pair := page_boards(window.session.board, window.scene_state.parts["page"].capture()):
        return board_figure(list(pair.values()), list(filter(None, pair)))
    frames = window.workspace.boards.frames
    still = still and not window.session.board.predicting
    boards = [replace(frame.view.board, selected=None, motion=1.0, flash={}, still=still) for frame in frames]
    captions = [" · ".join(filter(None, [each.caption.text(), each.remark.text()])) for each in frames]
    return board_figure(boards, [text.removeprefix("Now: ") for text in captions] if len(frames) > 1 else ())


def run_frames(window: "MainWindow", ticks: Sequence[int], report: Callable[[float], None]) -> Iterator[Figure]:
    """Replay the window's own timeline, so that the frames include edits and moves made by hand."""
    session = window.session
    for frame, tick in enumerate(ticks):
        session.run.seek(tick)
        while not session.settled:
            time.sleep(0.002)
            report(frame / len(ticks))
        board = replace(session.board, selected=None, predicting=False)
        alone = len(window.workspace.boards.frames) == 1 and board.snapshot
        yield board_figure(board, [progress_text(alone)]) if alone else main_figure(window, still=False)


def plots(window: "MainWindow") -> dict[str, Callable[[], Figure]]:
    """The plots and boards around the main figure, by title."""
    workspace = window.workspace
    charts = [panel.chart for panel in workspace.curves if panel.isVisible()]
    charts += [panel.chart for panel in workspace.findChildren(RolloutPanel) if panel.isVisible()]
    found: dict[str, Callable[[], Figure]] = {
        chart.title: partial(chart_data_figure, chart) for chart in charts if chart
    }
    if views := [view for view in workspace.tabs.findChildren(BoardView) if view.isVisible()]:
        boards, captions = [view.board for view in views], [view.accessibleName() for view in views]
        found[" and ".join(captions)] = partial(board_figure, boards, captions)
    return found


def tables(window: "MainWindow") -> dict[str, Callable[[], TableData]]:
    board, found = window.session.composer.focus, dict[str, Callable[[], TableData]]()
    if (comparing := window.plugin(ComparePlugin)).plotted and comparing.results.latest:
        from rlsim.api.compare import Curves
        from rlsim.api.world import World

        return {"The comparison": Curves(World(board.whole_subject), comparing.results.latest).table}
    if board.mdp:
        found[visible_data(board).title + which_board(window.session)] = partial(_value_table, board)
    if board.snapshot and isinstance(board.snapshot.extra, RaceSnapshot):
        found["The paths so far"] = partial(_path_table, board.snapshot.extra)
    for view in window.workspace.findChildren(QTableView):
        if view.isVisible() and view.model() and view.model().rowCount():
            found[view.accessibleName()] = partial(_view_table, view)
    return found


def _value_table(board: Board) -> TableData:
    """A row for each state and action."""
    mdp, seen = board.mdp, visible_data(board)
    assert mdp is not None
    q = np.full(mdp.pair_count, np.nan) if seen.q is None else seen.q
    values, numbers = (np.where(np.isnan(each), np.array(None), each) for each in (seen.values, q))
    rows = (
        (name, None, None, None, values[state])
        if pair is None
        else (name, mdp.action_name(pair), numbers[pair], float(seen.arrows[pair]), values[state])
        for state, name in enumerate(mdp.states)
        for pair in mdp.pairs(state) or [None]
    )
    return ("state", "action", "q", "arrow", "value"), rows


def _path_table(race: RaceSnapshot) -> TableData:
    rows = (
        (lane.label, step, x, y, loss)
        for lane in race.result.lanes
        for step, (x, y, loss) in enumerate(lane.path.places().tolist())
        if step <= race.step
    )
    return ("algorithm", "step", "x", "y", "loss"), rows


def _view_table(view: QTableView) -> TableData:
    model = view.model()
    columns = [column for column in range(model.columnCount()) if not view.isColumnHidden(column)]
    headings = [str(model.headerData(column, Qt.Orientation.Horizontal)) for column in columns]

    def cells(row: int) -> list[CellValue]:
        if not isValid(view):  # a file that was being read has opened meanwhile
            raise InputError("The table was closed before it could be saved.")
        return [_with_ascii_minus(model.index(row, column).data()) for column in columns]

    return headings, map(cells, range(model.rowCount()))


def _with_ascii_minus(cell: CellValue) -> CellValue:
    """The window writes a true minus sign, which a spreadsheet would take for text."""
    negative = isinstance(cell, str) and re.fullmatch(r"−\d+(\.\d+)?(e[−+]\d+)?", cell)
    return float(negative[0].replace("−", "-")) if negative else cell
