"""The moves so far as (s, a, r, s′) rows, the episode's discounted return term by term, and buttons to drive by."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton

from rlsim.core.explanation import TextTable, format_factor, format_number
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.buttons import button, combo_box
from rlsim.gui.widgets.labels import label, note
from rlsim.gui.widgets.layouts import column, discard, row, scroll_area, set_horizontal
from rlsim.gui.widgets.listing_view import ListingView
from rlsim.gui.workspace.throttled_panel import ThrottledPanel
from rlsim.mdp.table import MDP
from rlsim.runs.snapshot import AgentMove

_MAX_BUTTONS, _MAX_TERMS, _MAX_ROWS = 4, 12, 200
_RETURN_ROOM = 240  # at text scale 1
_LEAST_LINES = 5
_COLUMNS = "Ep.", "t", "s", "a", "r", "s′", "γᵗ r"


class ExperiencePanel(ThrottledPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = ListingView("Moves so far")
        self.prompt, self.total = note(), label("", "sentence", wrap=True)
        self.buttons: dict[str, QPushButton] = {}
        self.many = combo_box("Take an action")
        self.many.setPlaceholderText("Take an action")
        self.many.textActivated.connect(session.run.drive)
        self.prompt.setToolTip("The arrow keys choose an action too, and so do the keys 1 to 9.")
        self._offered: list[str] = []
        self._row = row(spacing=3)
        driving = row(self.prompt, self._row, self.many, stretch=[1])
        self._sides = row(self.table, column(self.total, None), stretch=[3])
        self.setLayout(column(driving, scroll_area(self._sides)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def refresh(self) -> None:
        board = self.session.composer.focus
        mdp, snapshot = board.mdp, board.snapshot
        moves = snapshot.moves if snapshot else ()
        times = _times(moves)
        rows = tuple(map(partial(_move_row, mdp), moves[-_MAX_ROWS:], times[-_MAX_ROWS:])) if mdp else ()
        self.table.show_listing(TextTable(_COLUMNS, rows, len(rows) - 1 if rows else None))
        self._arrange()
        self.total.setText(_return_text(mdp, moves, times[-1]) if mdp and moves else "")
        state = snapshot.upcoming if snapshot else None
        if mdp is None or state is None:
            self.prompt.setText("This algorithm plans from the model and makes no moves. Choose a learner.")
            self._offer([])
        else:
            self.prompt.setText("Pull an arm:" if mdp.is_bandit else f"Choose the action in {mdp.states[state]}:")
            self._offer(mdp.actions_of(state))

    def _arrange(self) -> None:
        """Put the return beside the table if there is room for both, and otherwise under it."""
        width = self.table.content_size().width()
        beside = width + _RETURN_ROOM * self.session.theme.scale <= self.width()
        set_horizontal(self._sides, beside)
        self._sides.setStretch(1, 2 if beside or self.height() > self.width() else 0)
        self.table.setMinimumSize(width if beside else 0, _LEAST_LINES * self.table.fontMetrics().height())

    def _offer(self, actions: list[str]) -> None:
        self.many.setVisible(len(actions) > _MAX_BUTTONS)
        if actions != self._offered:
            self._offered = actions
            for old in self.buttons.values():
                discard(old)
            self.buttons = {}
            for key, name in enumerate(actions if len(actions) <= _MAX_BUTTONS else [], 1):
                drive = partial(self.session.run.drive, name)
                self.buttons[name] = button(name.replace("&", "&&"), slot=drive, tip=f"Key: {key}")
                self.buttons[name].setMinimumWidth(1)
                self._row.addWidget(self.buttons[name])
            self.many.clear()
            self.many.addItems(actions)
        self.many.setCurrentIndex(-1)


def _times(moves: Sequence[AgentMove]) -> list[int | None]:
    """Each move's t within its episode. None where the episode began before the first move that is still kept."""
    times: list[int | None] = []
    began = 0 if moves and moves[0].step == 0 else None
    for move in moves:
        times.append(None if began is None else move.step - began)
        if move.episode != moves[min(len(times), len(moves) - 1)].episode:
            began = move.step + 1
    return times


def _move_row(mdp: MDP, move: AgentMove, time: int | None) -> tuple[str, ...]:
    goes_nowhere = move.terminated and mdp.live[move.next_state]
    ending = " (end)" if move.terminated else " (truncated)" if move.cut else ""
    return (
        f"{move.episode + 1:,}",
        "…" if time is None else str(time),
        mdp.states[move.state],
        mdp.action_name(move.pair),
        format_number(move.reward),
        "end" if goes_nowhere else mdp.states[move.next_state] + ending,
        "…" if time is None else format_number(mdp.gamma**time * move.reward),
    )


def _return_text(mdp: MDP, moves: Sequence[AgentMove], last_time: int | None) -> str:
    if last_time is None:
        return "This episode is too long for its return to be spelt out."
    rewards = [move.reward for move in moves[-last_time - 1 :]]
    terms = [_term(mdp.gamma, time, reward) for time, reward in enumerate(rewards)]
    if len(terms) > _MAX_TERMS:
        terms[_MAX_TERMS - 3 : -2] = ["…"]
    total = sum(mdp.gamma**time * reward for time, reward in enumerate(rewards))
    working = f"{' + '.join(terms)} = " if len(terms) > 1 else ""
    return f"Return{'' if moves[-1].terminated else ' so far'}: G = {working}{format_number(total)}"


def _term(gamma: float, time: int, reward: float) -> str:
    if time == 0:
        return format_number(reward)
    power = str(time).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")) if time > 1 else ""
    return f"{format_number(gamma)}{power}×{format_factor(reward)}"
