"""The "My agent" tab: how the user's agent differs from a built-in algorithm, and what it prints."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from rlsim.core.algorithm import Algorithm
from rlsim.gui.widgets.buttons import button, combo_box, set_items
from rlsim.gui.widgets.labels import accessible, label, note, set_role
from rlsim.gui.widgets.layouts import column, row, scroll_area

_LINES_KEPT = 1000
_INVITATION = (
    "Check feeds both the same transitions, and stops at the first update where they differ. It tests act too."
)


class UserAgentPanel(QWidget):
    def __init__(self, run: Callable[[], object], check: Callable[[], object], compare: Callable[[], object]) -> None:
        super().__init__()
        self.reference = combo_box("The built-in algorithm to check against or compare with", fit=True)
        self.run = button("Run", slot=run)
        self._for_running = button("Check against", slot=check), self.reference, button("Compare", slot=compare)
        self.answer, self.detail = label(wrap=True), label(wrap=True)
        self.detail.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._hint = note(_INVITATION)
        self.output = accessible(QPlainTextEdit(readOnly=True, maximumBlockCount=_LINES_KEPT), "What the agent prints")
        self.output.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.output.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.output.hide()
        result = scroll_area(column(self._hint, self.answer, self.detail, None, spacing=3))
        sides = row(result, self.output, spacing=14, stretch=(3, 2))
        self.setLayout(column(row(self.run, *self._for_running, None), sides))

    def show_agent(self, agent: Algorithm, running: bool, references: list[Algorithm]) -> None:
        """Offer Check and Compare for a running agent, and otherwise only Run."""
        self.run.setText(f"Run {agent.title} here".replace("&", "&&"))
        self.run.setVisible(not running)
        for widget in self._for_running:
            widget.setVisible(running)
        if self.reference.findData(references[0].name) < 0:
            set_items(self.reference, {each.name: each.title for each in references}, references[0].name)

    def say(self, answer: str = "", role: str = "", detail: str = "") -> None:
        self._hint.setVisible(not answer)
        self.answer.setText(answer)
        set_role(self.answer, role)
        self.detail.setText(detail)

    def show_printed(self, text: str) -> None:
        self.output.show()
        self.output.appendPlainText(text.removesuffix("\n"))
