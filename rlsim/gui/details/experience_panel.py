"""The moves so far as (s, a, r, s′) rows, the episode's discounted return term by term, and buttons to drive by."""

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton

from rlsim.drawing.experience import moves_listing, return_text
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.buttons import button, combo_box
from rlsim.gui.widgets.labels import label, note
from rlsim.gui.widgets.layouts import column, discard, row, scroll_area, set_horizontal
from rlsim.gui.widgets.listing_view import ListingView
from rlsim.gui.workspace.throttled_panel import ThrottledPanel
from rlsim.runs.continuous.ring import observed_layout

_MAX_BUTTONS = 4
_RETURN_ROOM = 240  # at text scale 1
_LEAST_LINES = 5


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
        snapshot = board.snapshot
        mdp = board.mdp or (observed_layout(snapshot) if snapshot else None)
        moves = snapshot.moves if snapshot else ()
        self.table.show_listing(moves_listing(mdp, moves))
        self._arrange()
        self.total.setText(return_text(mdp, moves) if mdp and moves else "")
        state = snapshot.upcoming if snapshot else None
        if mdp is None or state is None:
            self.prompt.setText("This algorithm plans from the model and makes no moves. Choose a learner.")
            self._offer([])
        else:
            ask = "Start again" if moves and (moves[-1].terminated or moves[-1].cut) else "Choose the action"
            self.prompt.setText("Pull an arm:" if mdp.is_bandit else f"{ask} in {mdp.quoted(mdp.states[state])}:")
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
