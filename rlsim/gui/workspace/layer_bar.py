"""The tabs above the canvas: which numbers it shows, and in which form."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QTabBar, QWidget

from rlsim.drawing.painter import painter_for
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.buttons import tab_bar
from rlsim.gui.widgets.layouts import row, wrap_row
from rlsim.runs.view_state import LAYER_TITLES, BoardLayer


def show_layer(session: Session, layer: BoardLayer) -> None:
    """Before a run, choosing Values asks for the algorithm's own initial values."""
    snapshot, answer_first = session.board.snapshot, session.view.answer_first
    if snapshot and not snapshot.counts.ticks and layer in (BoardLayer.VALUES, BoardLayer.EXACT):
        answer_first = layer is BoardLayer.EXACT
    session.change_view(layer=layer, answer_first=answer_first)


class LayerBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.layers, self.forms = tab_bar("What the canvas shows"), tab_bar("How the canvas shows it")
        self._row = row(self.layers, None, self.forms, spacing=2)
        self.setLayout(self._row)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.layers.currentChanged.connect(lambda index: show_layer(session, self._painter.layers[index]))
        self.forms.currentChanged.connect(lambda index: session.change_view(form=self._forms[index]))
        session.viewChanged.connect(self._show_view)
        session.boardChanged.connect(self._follow_run)
        self._show_view()

    def resizeEvent(self, event: QResizeEvent) -> None:
        wrap_row(self._row, self.width())

    def _follow_run(self) -> None:
        board = self._session.board
        if self._layer_in_sight() is not self._layer or painter_for(board.subject).offered_forms(board) != self._forms:
            self._show_view()

    def _layer_in_sight(self) -> BoardLayer:
        """Until a run begins, the exact answer stands in for its values. The tabs then say so."""
        board, layer = self._session.board, self._session.view.layer
        stands_in = layer is BoardLayer.VALUES and painter_for(board.subject).shows_answer(board)
        return BoardLayer.EXACT if stands_in and BoardLayer.EXACT in painter_for(board.subject).layers else layer

    def _show_view(self) -> None:
        view, self._layer = self._session.view, self._layer_in_sight()
        self._painter = painter = painter_for(self._session.board.subject)
        titles = LAYER_TITLES | {BoardLayer.EXACT: painter.exact_title}
        _fill(self.layers, [titles[layer] for layer in painter.layers], titles[self._layer])
        self._forms = painter.offered_forms(self._session.board)
        forms = {form: form.replace("-", " ").capitalize() for form in self._forms}
        _fill(self.forms, list(forms.values()), forms.get(view.form, ""))
        wrap_row(self._row, self.width())


def _fill(bar: QTabBar, titles: Sequence[str], current: str) -> None:
    with QSignalBlocker(bar):
        if [bar.tabText(index) for index in range(bar.count())] != titles:
            while bar.count():
                bar.removeTab(0)
            for title in titles:
                bar.addTab(title)
        bar.setCurrentIndex(titles.index(current) if current in titles else 0)
        bar.setVisible(len(titles) > 1)
