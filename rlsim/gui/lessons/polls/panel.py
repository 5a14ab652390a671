"""A poll's question, a bar and a count of hands for each choice, and then the answer with its reason."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, QRegularExpression, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QRegularExpressionValidator
from PySide6.QtWidgets import QLineEdit, QWidget

from rlsim.drawing.primitives.shapes import fill_with
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.buttons import button
from rlsim.gui.widgets.labels import ErrorLabel, accessible, heading, label, note, set_role
from rlsim.gui.widgets.layouts import column, discard, row
from rlsim.lessons.poll_questions import PollQuestion


class PollChoiceRow(QWidget):
    """One choice and its count of hands, over a bar that shows its share."""

    def __init__(self, text: str, session: Session) -> None:
        super().__init__()
        self._session, self.text = session, text
        self.share, self.right = 0.0, False
        self.words, self.percent = label(text, wrap=True), label(role="note")
        self.hands = accessible(QLineEdit(placeholderText="0"), f"Hands for {text}")
        self.hands.setValidator(QRegularExpressionValidator(QRegularExpression("[0-9]{0,4}"), self))
        self.hands.setAlignment(Qt.AlignmentFlag.AlignCenter)
        line = row(self.words, self.percent, self.hands)
        line.setContentsMargins(8, 2, 2, 2)
        line.setStretch(0, 1)
        self.setLayout(line)

    @property
    def count(self) -> int:
        return int(self.hands.text() or 0)

    def show_result(self, total: int, right: bool) -> None:
        self.share, self.right = self.count / max(total, 1), right
        self.words.setText(f"✓ {self.text}" if right else self.text)
        self.percent.setText(f"{self.share:.0%}" if total else "")
        self.hands.setFixedWidth(round(46 * self._session.theme.scale))
        set_role(self.words, "good" if right else "")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._session.theme
        with QPainter(self) as qpainter:
            qpainter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for share, colour in (1, theme.window), (self.share, theme.updated_soft if self.right else theme.border):
                fill_with(qpainter, colour)
                qpainter.drawRoundedRect(QRectF(0, 0, self.width() * share, self.height()), 6, 6)


class PollPanel(QWidget):
    def __init__(self, session: Session, reveal: Callable[[], None], close: Callable[[], None]) -> None:
        super().__init__(accessibleName="Poll")
        self._session = session
        self.choices: list[PollChoiceRow] = []
        self.question, self.reason, self.problem = label(wrap=True), note(), ErrorLabel()
        self.reveal = button("Reveal", slot=reveal)
        self._right: tuple[int, ...] = ()
        self._show_question = True
        self._rows = column(spacing=4)
        top = row(heading("Show of hands"), None, button("", "mdi6.close", close, "Close the poll"))
        self.setLayout(column(top, self.question, self._rows, self.problem, self.reveal, self.reason))
        session.themeChanged.connect(self._count)

    def begin(self, show_question: bool) -> None:
        self._show_question = show_question
        self._set_choices(())
        self.problem.say("")

    def show_asked(self, asked: PollQuestion | None, revealed: bool) -> None:
        """Show the question, and its answer if `revealed`. The counts are kept while the choices stay the same."""
        if asked and asked.choices != tuple(choice.text for choice in self.choices):
            self._set_choices(asked.choices)
        self._right = asked.right if asked and revealed else ()
        self.question.setText(asked.question if asked and self._show_question else "")
        self.question.setVisible(bool(self.question.text()))
        self.reason.setText(asked.reason if asked and revealed else "")
        self.reason.setVisible(bool(self.reason.text()))
        self.reveal.setVisible(not revealed)
        self._count()

    def _set_choices(self, texts: tuple[str, ...]) -> None:
        for choice in self.choices:
            discard(choice)
        self.choices = [PollChoiceRow(text, self._session) for text in texts]
        for choice in self.choices:
            self._rows.addWidget(choice)
            choice.hands.textChanged.connect(self._count)
            choice.hands.returnPressed.connect(self.focusNextChild)

    def _count(self) -> None:
        total = sum(choice.count for choice in self.choices)
        for index, choice in enumerate(self.choices):
            choice.show_result(total, index in self._right)
