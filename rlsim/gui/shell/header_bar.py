"""The bar across the top: the world's name, the run's controls, and buttons for the other pages."""

from PySide6.QtCore import QEvent
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QLayout, QSizePolicy, QToolButton, QWidget

from rlsim.drawing.primitives.text import elided, text_width
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.buttons import action_button, hide_labels_to_fit
from rlsim.gui.widgets.labels import label, plain_tooltip, set_role
from rlsim.gui.widgets.layouts import container, measured_width, row

_TITLE_SHARE, _TITLE_WIDTHS = 0.16, (170, 300)  # of the bar, and its bounds at the default text size
_TRAILING_RANK = 2
_TITLE_SIZE, _LONG_TITLE_SIZE, _GAP = 17, 12, 6


class HeaderBar(QFrame):
    """When it is too narrow, its buttons show only their icons, the least important first."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setProperty("role", "header")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._document = session.document
        self.title, self.edited = label(role="title"), label("edited", "note")
        self.middle, self._trailing = row(spacing=8), row(spacing=2)
        self.dispensable: list[QWidget] = []  # these are hidden before any button's label is
        self._buttons: list[tuple[QToolButton, int]] = []
        self._name = container(row(self.title, self.edited, None, spacing=_GAP))
        self.run_controls = container(self.middle)
        self.setLayout(row(self._name, self.run_controls, None, self._trailing, margins=(20, 6, 14, 8)))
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
        state = self.width(), self.fontInfo().pixelSize(), labels
        if state == self._fitted_to:
            return
        self._fitted_to = state
        least, most = (width * self.fontInfo().pixelSize() // 13 for width in _TITLE_WIDTHS)
        self._name.setFixedWidth(min(max(round(self.width() * _TITLE_SHARE), least), most))  # whatever the title is
        self._show_name()
        by_rank = sorted(self._buttons, key=lambda each: (each[1], len(each[0].text())), reverse=True)
        for widget in self.dispensable:
            widget.show()
        hide_labels_to_fit([button for button, rank in by_rank if rank], self._hide_extras_to_fit)
        for layout in self.findChildren(QLayout):  # now, or one frame would show the buttons half moved
            layout.activate()

    def _hide_extras_to_fit(self) -> bool:
        """Hide the `dispensable` widgets if the bar is too narrow, and return whether everything then fits."""
        if measured_width(self) > self.width():
            for widget in self.dispensable:
                widget.hide()
        return measured_width(self) <= self.width()

    def _show_name(self) -> None:
        """A title that is too long for its room is set smaller, on two lines."""
        title, unit = self._document.title, self.fontInfo().pixelSize() / 13
        self.edited.setVisible(self._document.modified)
        room = self._name.maximumWidth() - (self.edited.sizeHint().width() + _GAP if self._document.modified else 0)
        is_long = text_width(title, bold=True) * _TITLE_SIZE * unit > room - 4
        set_role(self.title, "long-title" if is_long else "title")
        self.title.setWordWrap(is_long)
        self.title.setFixedHeight(round(30 * unit))
        self.title.setMinimumWidth(room if is_long else 1)
        self.title.setText(elided(title, 1.6 * room, _LONG_TITLE_SIZE * unit) if is_long else title)
        self.title.setToolTip(plain_tooltip(title) if is_long else "")
