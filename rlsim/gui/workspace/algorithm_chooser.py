"""Choosing an algorithm from those that fit the world: in groups by family, with a search field."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby

from PySide6.QtCore import QEvent, QPoint, QRect, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QWidget

from rlsim.core.algorithm import Algorithm
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.buttons import Combo, set_items
from rlsim.gui.widgets.labels import plain_tooltip
from rlsim.gui.widgets.layouts import column
from rlsim.gui.workspace.library_tree import LibraryEntry, LibraryTree

_POPUP_WIDTH, _POPUP_HEIGHT = 22, 32  # in lines of text


def offered_algorithms(session: Session) -> list[Algorithm]:
    """Those that can run on the world, family by family. The family that the world opens with comes first."""
    fitting, subject = session.analysis.fitting, session.analysis.problem.subject
    if session.editor.new_racer or not fitting:  # optimizers are all of one family
        return list(fitting)
    usual = session.editor.usual_algorithms(subject)
    leading = [each.family for each in fitting if each.name == usual[0].partition(":")[0]]
    families = [*leading, *(each.family for each in fitting)]
    return sorted(fitting, key=lambda algorithm: families.index(algorithm.family))


class AlgorithmPopup(QFrame):
    """Opens under `anchor`. Typing narrows the list, the arrow keys move through it, and Enter or a click chooses."""

    def __init__(self, anchor: QWidget, algorithms: Sequence[Algorithm], choose: Callable[[Algorithm], object]) -> None:
        super().__init__(anchor.window(), Qt.WindowType.Popup)  # a style sheet skips a combo box's own frames
        self.setProperty("role", "popup")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._choose = choose
        self.tree = LibraryTree("algorithms", folding=False)
        for family, members in groupby(algorithms, lambda algorithm: algorithm.family):
            entries = [LibraryEntry(each.title, partial(self._pick, each), each.name, each.summary) for each in members]
            self.tree.add_shelf(family, entries)
        self.setLayout(column(self.tree.search, self.tree, margins=(8, 8, 4, 8)))
        line, screen = anchor.fontMetrics().height(), anchor.screen().availableGeometry()
        place = QRect(anchor.mapToGlobal(QPoint(0, anchor.height())), anchor.size())
        place.setWidth(max(anchor.width(), _POPUP_WIDTH * line))
        place.setHeight(min(_POPUP_HEIGHT * line, screen.height()))
        place.translate(min(screen.right() - place.right(), 0), min(screen.bottom() - place.bottom(), 0))
        self.setGeometry(place)
        self.show()
        self.tree.search.setFocus()

    def _pick(self, algorithm: Algorithm) -> None:
        self.close()
        self._choose(algorithm)


class AlgorithmChooser(Combo):
    """A combo box whose items' data are the algorithms' names."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__(minimumContentsLength=4)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(Combo.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setProperty("role", "strong")
        self._session = session
        self._offered: list[Algorithm] = []

    def show_algorithm(self, current: Algorithm) -> None:
        """Offer what fits the world now, and `current` even if that does not."""
        fitting = offered_algorithms(self._session)
        self._offered = fitting if current.name in (each.name for each in fitting) else [current, *fitting]
        set_items(self, {each.name: each.title for each in self._offered}, current.name)
        self.setToolTip(plain_tooltip(current.summary))

    def showPopup(self) -> None:
        AlgorithmPopup(self, self._offered, self._activate).tree.point_at(self.currentText())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and _is_typing(event):
            event.accept()  # some letters are also the window's shortcuts
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """A letter begins a search. A plain combo box would switch algorithms, and so restart the run."""
        if _is_typing(event):
            AlgorithmPopup(self, self._offered, self._activate).tree.search.setText(event.text())
        else:
            super().keyPressEvent(event)

    def _activate(self, algorithm: Algorithm) -> None:
        self.setCurrentIndex(self.findData(algorithm.name))
        self.activated.emit(self.currentIndex())


def _is_typing(event: QKeyEvent) -> bool:
    return event.text().isalnum() and not event.modifiers() & ~Qt.KeyboardModifier.ShiftModifier
