"""The algorithms being compared, as a list model."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QObject, QSize, Qt

from rlsim.core.errors import InputError
from rlsim.gui.compare.document import ComparisonDocument, is_planner
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.labels import plain_tooltip
from rlsim.gui.widgets.listing_view import ROOT, Index
from rlsim.runs.compare.spec import MAX_BOARDS, Competitor
from rlsim.runs.legend_labels import algorithm_labels, board_captions

MAX_CURVES = 8  # the number of series colours
_ROW_HEIGHT = 25


class CompetitorListModel(QAbstractListModel):
    """A row's edit role is its text as `-a` takes it. Every change is one undo step."""

    def __init__(self, session: Session, comparisons: ComparisonDocument, parent: QObject) -> None:
        super().__init__(parent)
        self.rows: list[Competitor] = []
        self._labels: list[str] = []
        self._session, self._comparisons = session, comparisons
        for signal in comparisons.changed, session.themeChanged, session.document.changed:
            signal.connect(self._follow)
        self._follow()

    @property
    def on_boards(self) -> bool:
        return self._comparisons.spec is not None and bool(self._comparisons.spec.boards)

    @property
    def _has_own_colour(self) -> bool:
        """In a family, an algorithm has several curves."""
        comparison = self._comparisons.comparison
        return comparison is not None and comparison.family is None

    @property
    def can_add(self) -> bool:
        return len(self.rows) < (MAX_BOARDS if self.on_boards else MAX_CURVES)

    @property
    def can_remove(self) -> bool:
        return len(self.rows) > (2 if self.on_boards else 1)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | (Qt.ItemFlag.ItemIsEditable if index.isValid() else Qt.ItemFlag.NoItemFlags)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not index.isValid():
            return None
        row, roles = index.row(), Qt.ItemDataRole
        answers: dict[int, object] = {
            roles.DisplayRole: self._labels[row],
            roles.SizeHintRole: QSize(1, round(_ROW_HEIGHT * self._session.theme.scale)),
            roles.EditRole: self.rows[row].algorithm,
            roles.ToolTipRole: plain_tooltip(f"{self.rows[row].algorithm}\nDouble-click to edit this text."),
            roles.DecorationRole: self._session.theme.series_colour(row) if self._has_own_colour else None,
        }
        return answers.get(role)

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        if not index.isValid() or role != Qt.ItemDataRole.EditRole:
            return False
        try:
            self.change(index.row(), "Edit algorithm", algorithm=str(value).strip())
        except InputError as error:
            self._session.tell(str(error))
            return False
        return True

    def add(self, text: str, beside: int) -> None:
        """Append a row that uses the same variant of the world as the row `beside`."""
        self._replace([*self.rows, self.rows[beside].changed(algorithm=text)], "Add algorithm")

    def remove(self, row: int) -> None:
        first, *rest = self.rows[:row] + self.rows[row + 1 :]
        if not first.world:
            self._replace([first, *rest], "Remove algorithm")
            return
        # The first board is the world itself, so the variant that takes its place becomes the world.
        document = self._session.document
        before = document.subject.model_dump(mode="json", include=set(first.world))
        variant = document.subject.changed(**first.world)
        rows = [first.changed(world={}), *(each.changed(world=before | each.world) for each in rest)]
        with document.one_step("Remove algorithm"):
            self._replace(rows, "Remove algorithm")
            document.edit(variant, "Remove algorithm")

    def change(self, row: int, text: str, gesture: object = None, **changes: Any) -> None:
        """Edit a row. Planners and learners cannot be compared, so switching between them replaces the other rows."""
        edited = self.rows[row].changed(**changes)
        switched = is_planner(edited.algorithm) != is_planner(self.rows[row].algorithm)
        rows = [each.changed(algorithm=edited.algorithm) if switched else each for each in self.rows]
        rows[row] = edited
        self._replace([edited] if switched and not self.on_boards else rows, text, gesture)
        if switched and len(rows) > 1:
            message = "Planners and learners cannot be compared, so the others made way. Undo restores them."
            self._session.tell(message, wrong=False)

    def _replace(self, rows: list[Competitor], text: str, gesture: object = None) -> None:
        if self.on_boards:
            self._comparisons.edit(text, gesture, boards=rows)
        else:
            self._comparisons.edit_comparison(text, gesture, algorithms=[row.algorithm for row in rows])

    def _follow(self) -> None:
        if (spec := self._comparisons.active) is None:
            return
        rows = list(spec.boards) or [Competitor(algorithm=text) for text in spec.algorithms]
        subject = self._session.document.subject
        labels = board_captions(rows, subject) if spec.boards else algorithm_labels(spec.algorithms)
        if len(rows) == len(self.rows):
            self.rows, self._labels = rows, labels
            self.dataChanged.emit(self.index(0), self.index(len(rows) - 1))
        else:
            self.beginResetModel()
            self.rows, self._labels = rows, labels
            self.endResetModel()
