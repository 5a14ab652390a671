"""The bar across the top: the world's name, the run's controls, and buttons for the other pages."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QLayout, QSizePolicy, QToolButton, QWidget

from rlsim.gui.session.session import Session
from rlsim.gui.widgets.buttons import action_button, hide_labels_to_fit
from rlsim.gui.widgets.labels import ElidedLabel, label
from rlsim.gui.widgets.layouts import container, measured_width, row

_TITLE_WIDTHS = 130, 210, 300  # the minimum, the default, and the most that buttons hide their labels for
_TRAILING_RANK = 2


class HeaderBar(QFrame):
    """When it is too narrow, its buttons show only their icons, the least important first."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setProperty("role", "header")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._document = session.document
        self.title, self.edited = ElidedLabel("title"), label("edited", "note")
        self.middle, self._trailing = row(spacing=8), row(spacing=2)
        self.dispensable: list[QWidget] = []  # these are hidden before any button's label is
        self._buttons: list[tuple[QToolButton, int]] = []
        self._name = container(row(self.title, self.edited, None, spacing=8))
        self.setLayout(row(self._name, self.middle, None, self._trailing, margins=(20, 6, 14, 8)))
        self._fitted_to: object = None
        self._document.statusChanged.connect(self._show_name)
        self._show_name()

    def button(self, action: QAction, rank: int) -> QToolButton:
        """A button for the caller to place. The higher its `rank`, the sooner it loses its label; at 0, never."""
        button = action_button(action)
        self._buttons.append((button, rank))
        return button

    def add_action(self, action: QAction) -> None:
        """Give a command a button at the right end."""
        self._trailing.addWidget(self.button(action, _TRAILING_RANK))

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._fit()
        return super().event(event)

    def _fit(self) -> None:
        labels = [button.text() for button, _ in self._buttons if button.isVisibleTo(self)]
        parts = self.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
        state = (
            self.width(),
            self.fontInfo().pixelSize(),
            self.title.text(),
            labels,
            [*map(QWidget.isHidden, parts)],
        )
        if state == self._fitted_to:
            return
        self._fitted_to = state
        least, usual, most = (width * self.fontInfo().pixelSize() // 13 for width in _TITLE_WIDTHS)
        whole = self.title.sizeHint().width() + self.edited.sizeHint().width() + 10
        least = min(max(least, whole), most)
        self._name.setFixedWidth(least)
        by_rank = sorted(self._buttons, key=lambda each: (each[1], len(each[0].text())), reverse=True)
        for widget in self.dispensable:
            widget.show()
        hide_labels_to_fit([button for button, rank in by_rank if rank], self._hide_extras_to_fit)
        spare = self.width() - measured_width(self)
        self._name.setFixedWidth(max(min(least + spare, max(usual, whole)), 0))
        for layout in self.findChildren(QLayout):  # now, or one frame would show the buttons half moved
            layout.activate()

    def _hide_extras_to_fit(self) -> bool:
        """Hide the `dispensable` widgets if the bar is too narrow, and return whether everything then fits."""
        if measured_width(self) > self.width():
            for widget in self.dispensable:
                widget.hide()
        return measured_width(self) <= self.width()

    def _show_name(self) -> None:
        self.title.setText(self._document.title)
        self.edited.setVisible(self._document.modified)
