"""Polls: ask a question, enter the show of hands, and reveal the answer, which follows every edit of the world."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRectF, QRegularExpression, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QRegularExpressionValidator
from PySide6.QtWidgets import QLineEdit, QWidget

from rlsim.core.errors import InputError
from rlsim.drawing.documents.poll_questions import PollQuestion, build_question
from rlsim.drawing.primitives.shapes import fill_with
from rlsim.gui.session.background import result_or_error
from rlsim.gui.session.session import Session
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.widgets.buttons import button
from rlsim.gui.widgets.dialogs import TextDialog
from rlsim.gui.widgets.labels import ErrorLabel, accessible, heading, label, set_role
from rlsim.gui.widgets.layouts import column, discard, row
from rlsim.gui.widgets.math_label import MathLabel
from rlsim.lessons.poll import Poll, PollKind
from rlsim.runs.view_state import BoardLayer

_HELP = (
    "The question, and then one choice a line. Put a * before each choice that is right. A last line that begins "
    "with “Because” is the reason. If a state is selected, the answer is drawn on it. Write formulas "
    "between dollar signs."
)
_MAX_STEPS_TO_AN_UPDATE = 2000


class PollChoiceRow(QWidget):
    """One choice and its count of hands, over a bar that shows its share."""

    def __init__(self, text: str, session: Session) -> None:
        super().__init__()
        self._session, self.text = session, text
        self.share, self.right = 0.0, False
        self.words, self.percent = MathLabel(text), label(role="note")
        self.hands = accessible(QLineEdit(placeholderText="0"), f"Hands for {text}")
        self.hands.setValidator(QRegularExpressionValidator(QRegularExpression("[0-9]{0,4}"), self))
        self.hands.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(row(self.words, self.percent, self.hands, stretch=[1], margins=(8, 2, 2, 2)))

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
    """The question, a row for each choice, and then the answer with its reason."""

    def __init__(self, session: Session, reveal: Callable[[], None], close: Callable[[], None]) -> None:
        super().__init__(accessibleName="Poll")
        self._session = session
        self.choices: list[PollChoiceRow] = []
        self.question, self.reason, self.problem = MathLabel(), MathLabel(role="note"), ErrorLabel()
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


class PollsPlugin(Plugin):
    answered = Signal()  # the teacher pressed Reveal
    toggled = Signal()  # a poll was opened or closed

    def plug_in(self) -> None:
        self.poll: Poll | None = None
        self.asked: PollQuestion | None = None
        self.revealed = False
        self.panel = PollPanel(self.session, self._answer, self.close_poll)
        self.panel.hide()
        self._inputs: tuple[object, ...] = ()
        self._steps_left = 0
        self._worker = self.session.background(self._receive)
        add = partial(self.commands.add, "Lesson/Poll")
        add("poll-optimal", "Is this policy optimal?", self.ask_optimal)
        add("poll-action", "Which action is best here?", self.ask_action)
        add("poll-update", "What is this value after the update?", self.ask_update)
        add("poll-own", "My own choices…", self.ask_own)
        add("poll-close", "Close the poll", self.close_poll)
        self.session.loaded.connect(self.close_poll)
        self.session.boardChanged.connect(self._follow)

    @property
    def waiting(self) -> bool:
        return self.poll is not None and not self.revealed

    @property
    def settled(self) -> bool:
        return not self._worker.busy

    def ask_optimal(self) -> None:
        """Ask whether the policy is optimal: the learned one if it is on screen, and otherwise the painted one."""
        learned = self.session.board.learned and self.session.view.layer is not BoardLayer.EXACT
        self._open_if_valid(Poll(kind=PollKind.OPTIMAL), self.session.view.layer if learned else BoardLayer.POLICY)

    def ask_action(self) -> None:
        board = self.session.board
        state = board.snapshot.upcoming if board.selected is None and board.snapshot else board.selected
        name = board.mdp.states[state] if board.mdp and state is not None else None
        self._open_if_valid(Poll(kind=PollKind.ACTION, state=name), board.view.layer)

    def ask_update(self) -> None:
        """Ask for the result of the update that is hidden, or else of the next update."""
        if not self.session.board.predicting:
            self.session.composer.set_predict_first(True)
            self.commands["predict"].setChecked(True)
            self._steps_left = _MAX_STEPS_TO_AN_UPDATE
            self.session.run.step()
        self.open(Poll(kind=PollKind.UPDATE))

    def ask_own(self) -> None:
        poll = self.poll if self.poll and self.poll.kind is PollKind.OWN else None
        choices = [f"*{text}" if at in poll.right else text for at, text in enumerate(poll.choices)] if poll else []
        text = "\n".join([poll.question, *choices, poll.reason]) if poll else ""
        state = self.session.board.selected_name
        TextDialog(self.window, "A poll of your own", _HELP, text, lambda new: self.open(_own_poll(new, state))).open()

    def open(self, poll: Poll, show_question: bool = True) -> None:
        """Open a poll. `show_question` is False if the scene's text already asks it."""
        self.poll, self.asked, self._inputs = poll, None, ()
        self.panel.begin(show_question)
        self.conceal()
        self.panel.show()
        self.toggled.emit()

    def reveal(self) -> None:
        if self.poll:
            self.revealed = True
            self.session.change_view(hidden=self.session.view.hidden - self.poll.secrets)
            self.session.composer.reveal()
            self._show()

    def conceal(self) -> None:
        if self.poll:
            view, self.revealed = self.session.view, False
            revealed = tuple(state for state in view.revealed if state != self.poll.state)
            self.session.change_view(hidden=view.hidden | self.poll.secrets, revealed=revealed)
            self._show()

    def close_poll(self) -> None:
        """Close the poll. What it hid stays hidden, so that closing does not give the answer away."""
        if self.poll:
            self.poll, self.asked, self._steps_left = None, None, 0
            self.session.composer.mark(())
            self.panel.hide()
            self.toggled.emit()

    def _open_if_valid(self, poll: Poll, layer: BoardLayer) -> None:
        """Open the poll on this layer. If it cannot be asked, say why and change nothing."""
        with self.session.reporting():
            build_question(poll, replace(self.session.board, view=self.session.view.changed(layer=layer)))
            self.session.run.pause()
            self.session.change_view(layer=layer)
            self.open(poll)

    def _answer(self) -> None:
        self.answered.emit()
        self.reveal()

    def _follow(self) -> None:
        board, poll = self.session.board, self.poll
        if poll is None:
            return
        if poll.kind is PollKind.UPDATE:
            self._follow_update()
        inputs = board.subject, board.exact, board.snapshot, board.view.layer
        if not self._inputs or any(new is not old for new, old in zip(inputs, self._inputs, strict=True)):
            self._inputs = inputs
            self._worker.request(lambda: (poll, board.subject, result_or_error(build_question, poll, board)))

    def _follow_update(self) -> None:
        """Step reveals the answer, and the next Step asks again. A move that updates nothing is stepped over."""
        board = self.session.board
        if self._steps_left and not board.predicting:
            if self.session.settled and board.snapshot:
                self._steps_left = 0 if board.snapshot.stop.final else self._steps_left - 1
                self.session.run.step()
        elif self.revealed == board.predicting:
            self._steps_left, self.revealed = 0, not board.predicting
            self._show()
        else:
            self._steps_left = 0

    def _receive(self, answer: tuple[Poll, object, PollQuestion | InputError]) -> None:
        poll, subject, asked = answer
        if poll is self.poll and subject is self.session.board.subject:
            self.asked = None if isinstance(asked, InputError) else asked
            self.panel.problem.say("" if self.asked or self._steps_left else str(asked))
            self._show()

    def _show(self) -> None:
        self.panel.show_asked(self.asked, self.revealed)
        self.session.composer.mark(self.asked.marks(self.revealed) if self.asked else ())


def _own_poll(text: str, state: str | None) -> Poll:
    question, *lines = [line.strip() for line in text.splitlines() if line.strip()] or [""]
    # The last line is the reason only if no other line begins with "because", as choices might.
    explained = [line.lstrip("* ").lower().startswith("because") for line in lines]
    reason = lines.pop() if explained[-1:] == [True] and sum(explained) == 1 and lines[-1][0] != "*" else ""
    right = [index for index, line in enumerate(lines) if line.startswith("*")]
    choices = [line.removeprefix("*").strip() for line in lines]
    keys = {"question": question, "choices": choices, "right": right, "reason": reason, "state": state}
    return Poll.checked({"kind": PollKind.OWN, **keys})
