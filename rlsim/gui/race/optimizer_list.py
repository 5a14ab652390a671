"""The optimizers that race on a landscape: tick to add or remove one, and highlight one to edit and explain it."""

from PySide6.QtCore import QModelIndex, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QIcon, QPixmap, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QAbstractItemView, QListView, QWidget

from rlsim.core.tuples import spliced
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.labels import accessible, plain_tooltip
from rlsim.gui.widgets.layouts import column
from rlsim.runs.legend_labels import algorithm_labels

_MAX_RACERS = 8  # the number of series colours


class OptimizerList(QWidget):
    """The optimizers in the race come first, in their order, and then the others."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.rows = QStandardItemModel(self)
        self.list = accessible(QListView(), "Optimizers")
        self.list.setIconSize(QSize(14, 4))
        self.list.setModel(self.rows)
        self.list.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(self.list))
        self._shown: object = None
        self._due = QTimer(self, singleShot=True, interval=0)  # the rows cannot be rebuilt while one is being ticked
        self._due.timeout.connect(self._show_racers)
        self.rows.itemChanged.connect(self._toggle)
        self.list.selectionModel().currentChanged.connect(self._highlight)
        for signal in session.optionsChanged, session.themeChanged, session.pipeline.analysed, session.viewChanged:
            signal.connect(self._due.start)
        session.loaded.connect(self._show_racers)
        self._show_racers()

    def _show_racers(self) -> None:
        session = self._session
        shown = session.options.algorithms, session.selected_algorithm, session.analysis.fitting, session.theme
        self.setVisible(session.editor.new_racer is not None)
        if self.isHidden() or shown == self._shown:
            return
        self._shown = shown
        self.rows.setRowCount(0)
        height = round(20 * session.theme.scale)
        racing, labels = [choice.algorithm for choice in session.choices], algorithm_labels(session.options.algorithms)
        for index, algorithm in enumerate(racing + [each for each in session.analysis.fitting if each not in racing]):
            item = QStandardItem(algorithm.title)
            item.setCheckable(True)
            item.setSizeHint(QSize(1, height))
            item.setData(algorithm.name)
            item.setToolTip(plain_tooltip(algorithm.summary))
            if index < len(racing):
                item.setCheckState(Qt.CheckState.Checked)
                item.setIcon(_swatch(session.theme.series_colour(index)))
                item.setText(labels[index])
            self.rows.appendRow(item)
        self.list.setCurrentIndex(self.rows.index(session.selected_algorithm, 0))
        self.list.setFixedHeight(self.rows.rowCount() * height + 2)

    def _highlight(self, index: QModelIndex) -> None:
        if 0 <= index.row() < len(self._session.options.algorithms) and index.row() != self._session.selected_algorithm:
            self._select(index.row())

    def _select(self, racer: int) -> None:
        self._session.change_view(selected_algorithm=racer)

    def _toggle(self, item: QStandardItem) -> None:
        session, racing = self._session, self._session.options.algorithms
        self._shown = None
        self._due.start()
        if item.checkState() == Qt.CheckState.Checked and session.editor.new_racer:
            self._add(session.editor.new_racer(session.document.subject, item.data()))
        elif len(racing) > 1:
            session.change_options("Remove optimizer", algorithms=spliced(racing, item.row()))
        else:
            session.tell("A race needs at least one optimizer. Tick another first.")

    def copy(self) -> None:
        self._add(self._session.options.algorithms[self._session.selected_algorithm])

    def _add(self, text: str) -> None:
        racing = self._session.options.algorithms
        if len(racing) >= _MAX_RACERS:
            self._session.tell(f"At most {_MAX_RACERS} optimizers can race. Untick one first.")
            return
        self._session.change_options("Add optimizer", algorithms=(*racing, text))
        self._select(len(racing))


def _swatch(colour: QColor) -> QIcon:
    pixmap = QPixmap(14, 4)
    pixmap.fill(colour)
    swatch = QIcon(pixmap)
    swatch.addPixmap(pixmap, QIcon.Mode.Selected)  # or Qt would tint it
    return swatch
