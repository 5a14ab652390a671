"""The sortable, editable tables of a graph's states and transitions."""

from collections.abc import Iterable

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QSplitter, QTableView, QWidget

from rlsim.drawing.visibility import visible_data
from rlsim.gui.canvases.graph.table_models import SortedTableModel, StateTableModel, TransitionTableModel
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.buttons import button
from rlsim.gui.widgets.labels import heading
from rlsim.gui.widgets.layouts import column, container, row
from rlsim.runs.view_state import HIDING_MODEL
from rlsim.worlds.graph import Graph, edits

_SIDE_BY_SIDE = 820  # pixels; in less, one table goes over the other
_SQUAT = 1.8  # unless the width is so many times the height, which would leave each only a few rows


class GraphTablesPanel(QSplitter):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, childrenCollapsible=False, handleWidth=12)
        self.setStyleSheet("QSplitter::handle { background: transparent; }")
        self._session = session
        self.states_model, self.transitions_model = StateTableModel(session, self), TransitionTableModel(session, self)
        self.states = _view(self.states_model, "States", (StateTableModel.NAME, StateTableModel.POLICY))
        stretched = *range(TransitionTableModel.P), TransitionTableModel.REWARD
        self.transitions = _view(self.transitions_model, "Transitions", stretched)
        self.add = button("", "mdi6.plus", self._add_row, "Add a transition")
        self.remove = button("", "mdi6.minus", self._remove_rows, "Delete the selected transitions")
        self._title = heading("States")
        self._title.setMinimumHeight(self.add.sizeHint().height())
        self._editing = container(column(row(heading("Transitions"), None, self.add, self.remove), self.transitions))
        self.addWidget(container(column(self._title, self.states)))
        self.addWidget(self._editing)
        self.setSizes([1000, 1150])
        self.states.selectionModel().currentRowChanged.connect(self._select)
        session.boardChanged.connect(self._follow)
        session.subjectChanged.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        wide = self.width() >= min(_SIDE_BY_SIDE, _SQUAT * self.height())
        self.setOrientation(Qt.Orientation.Horizontal if wide else Qt.Orientation.Vertical)
        super().resizeEvent(event)

    def _follow(self) -> None:
        session, board = self._session, self._session.board
        if not self.isHidden() and isinstance(board.subject, Graph) and isinstance(session.subject, Graph):
            self.states_model.follow()
            self.transitions_model.follow()
            self._title.setText(f"States · {visible_data(board).title}" if board.mdp else "States")
            self._editing.setHidden(bool(session.view.hidden & HIDING_MODEL))

    def _select(self, index: QModelIndex) -> None:
        if index.isValid() and self._session.board.mdp:
            self._session.select(int(self.states_model.order[index.row()]))

    def _selected_rows(self) -> list[int]:
        order, selection = self.transitions_model.order, self.transitions.selectionModel().selection()
        spans = map(selection.at, range(selection.count()))
        return [int(item) for span in spans for item in order[span.top() : span.bottom() + 1]]

    def _add_row(self) -> None:
        model = self.transitions_model
        graph = edits.add_row(model.graph, like=next(iter(self._selected_rows()), None))
        self._session.document.edit(graph, "Add a transition")
        self.transitions.setCurrentIndex(model.index(int(model.order.argmax()), model.ACTION))
        self.transitions.setFocus()

    def _remove_rows(self) -> None:
        if rows := self._selected_rows():
            self._session.document.edit(edits.delete_rows(self.transitions_model.graph, rows), "Delete transitions")


def _view(model: SortedTableModel, name: str, stretched: Iterable[int]) -> QTableView:
    view = QTableView(showGrid=False, wordWrap=False)
    view.setAccessibleName(name)
    view.setTabKeyNavigation(False)
    view.setModel(model)
    view.verticalHeader().hide()
    view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 10)
    header = view.horizontalHeader()
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    for section, title in enumerate(model.titles):
        header.resizeSection(section, max(view.fontMetrics().horizontalAdvance(title) + 22, 64))
    for section in stretched:
        header.setSectionResizeMode(section, QHeaderView.ResizeMode.Stretch)
    header.setSortIndicatorClearable(True)
    header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
    view.setSortingEnabled(True)
    return view
