"""A section of controls that the user can expand and collapse."""

from PySide6.QtWidgets import QWidget

from rlsim.gui.widgets.buttons import toggle_button
from rlsim.gui.widgets.icons import set_icon
from rlsim.gui.widgets.layouts import column, container


class CollapsibleSection(QWidget):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.contents = column()
        self._body = container(self.contents)
        self.toggle = toggle_button(title, "fold")
        self.toggle.toggled.connect(self._open)
        self.setLayout(column(self.toggle, self._body, spacing=2))
        self._open(False)

    def _open(self, opened: bool) -> None:
        set_icon(self.toggle, "mdi6.chevron-down" if opened else "mdi6.chevron-right")
        self._body.setVisible(opened)


def is_visible_when_expanded(widget: QWidget, within: QWidget) -> bool:
    """Whether a widget would be visible inside `within` if every collapsible section were expanded."""
    parent = widget.parentWidget()
    if widget is within or parent is None:
        return True
    shown = isinstance(parent, CollapsibleSection) or not widget.isHidden()
    return shown and is_visible_when_expanded(parent, within)
