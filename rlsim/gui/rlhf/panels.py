"""RLHF's panels: two segments to judge, the learned reward beside the true one, and the judgements so far."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QVariantAnimation
from PySide6.QtGui import QHideEvent, QKeyEvent
from PySide6.QtWidgets import QSizePolicy, QSpinBox

from rlsim.core.explanation import TextTable
from rlsim.core.subject import Capability
from rlsim.drawing.rlhf_boards import SEGMENT_CAPTIONS, feedback_of, page_boards, pair_captions, segment_board
from rlsim.gui.canvases.board_view import BoardView
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.buttons import button
from rlsim.gui.widgets.labels import label
from rlsim.gui.widgets.layouts import column, container, row
from rlsim.gui.widgets.listing_view import ListingView
from rlsim.gui.workspace.board_area import CaptionedBoard
from rlsim.gui.workspace.throttled_panel import ThrottledPanel
from rlsim.runs.rlhf.snapshot import Feedback, ReceivedJudgement
from rlsim.worlds.judgements import MAX_HANDS, Judgement
from rlsim.worlds.world import judgements_of

# For each verdict's label: its arrow key, and the count of hands that it stands for.
VERDICTS: dict[str, tuple[str, dict[str, int]]] = {
    "Left is better": ("Left", {"for_left": 1}),
    "Equal": ("Down", {"for_equal": 1}),
    "Right is better": ("Right", {"for_right": 1}),
    "Skip": ("Up", {}),
}
_MOVE_MS, _PAUSE_IN_MOVES = 380, 3


class _NoTooltipBoardView(BoardView):
    def tooltip(self, point: object) -> str:
        """No tooltip, because the usual one would describe these rewards as values."""
        return ""


class _TwoBoardPanel(ThrottledPanel):
    def __init__(self, session: Session, *captions: str) -> None:
        super().__init__(session)
        self.sides = [CaptionedBoard(_NoTooltipBoardView(session.board, session.theme), self) for _ in captions]
        for side, caption in zip(self.sides, captions, strict=True):
            side.caption.setText(caption)
            side.view.setAccessibleName(caption)
            side.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._column = column(row(*self.sides), stretch=[1])
        self.setLayout(self._column)


class StagePanel(_TwoBoardPanel):
    """The one or two boards of a page that is only looked at."""

    def __init__(self, session: Session, page: str, *captions: str) -> None:
        super().__init__(session, *captions)
        self._page = page

    def refresh(self) -> None:
        if boards := list(page_boards(self.session.board, self._page).items()):
            for side, (caption, board) in zip(self.sides, boards, strict=False):
                side.caption.setVisible(bool(caption))
                side.view.show_board(board, self.session.theme)
            self.sides[-1].setVisible(len(boards) == len(self.sides))


class SegmentPairPanel(_TwoBoardPanel):
    """Animates two trajectory segments in a loop, until `judge(**hands)` brings the next pair."""

    def __init__(self, session: Session, judge: Callable[..., bool]) -> None:
        super().__init__(session, *SEGMENT_CAPTIONS)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Two trajectories to judge")
        self._judge = judge
        self._feedback: Feedback | None = None
        self._animation = QVariantAnimation(self, startValue=0.0, endValue=1.0)
        self._animation.setLoopCount(-1)
        self._animation.valueChanged.connect(self._draw)
        self.buttons = {
            text: button(text, f"mdi6.arrow-{key.lower()}", partial(judge, **hands), f"Key: {key}")
            for text, (key, hands) in VERDICTS.items()
        }
        for each in self.buttons.values():  # so that the arrow keys still judge after a click
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.hands = {side: QSpinBox(maximum=MAX_HANDS, prefix=f"{side} ") for side in ("left", "equal", "right")}
        for side, field in self.hands.items():
            field.setAccessibleName(f"Hands for {side}")
            field.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
            field.setProperty("role", "hands")
        self.enter = button("Enter", slot=self._enter_hands, tip="Judge this pair by these counts.")
        counting = row(None, label("Or by hands:", "note"), *self.hands.values(), self.enter, None)
        self.controls = container(column(row(None, *self.buttons.values(), None, spacing=2), counting))
        self._column.addWidget(self.controls)

    def refresh(self) -> None:
        earlier, self._feedback = self._feedback, feedback_of(self.session.board)
        if self._feedback is None:
            return
        question = self._feedback.question
        for side, caption in zip(self.sides, pair_captions(self._feedback), strict=True):
            side.caption.setText(caption)
            side.view.setAccessibleName(caption)
        if not earlier or earlier.question.clips != question.clips:
            moves = max(map(len, question.outcomes)) + _PAUSE_IN_MOVES
            self._animation.stop()
            self._animation.setEndValue(float(moves))
            self._animation.setDuration(moves * _MOVE_MS)
        if not self._feedback.setup.subject.has(Capability.TEXT):
            self._animation.start()
        self._draw()

    def hideEvent(self, event: QHideEvent) -> None:
        self._animation.stop()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        hands = {getattr(Qt.Key, f"Key_{key}"): hands for key, hands in VERDICTS.values()}.get(event.key())
        if hands is None:
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            self._judge(**hands)

    def _enter_hands(self) -> None:
        hands = {f"for_{side}": field.value() for side, field in self.hands.items()}
        if not any(hands.values()):
            self.session.tell("Count at least one hand, or skip this pair.")
        elif self._judge(**hands):
            for field in self.hands.values():
                field.setValue(0)
            self.setFocus()

    def _draw(self) -> None:
        if self._feedback:
            for side, outcomes in zip(self.sides, self._feedback.question.outcomes, strict=True):
                board = segment_board(
                    self._feedback, outcomes, self._animation.currentValue() or 0.0, self.session.view
                )
                side.view.show_board(board, self.session.theme)


class JudgementsPanel(ThrottledPanel):
    """Lists the judgements that the run has received, the newest first."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = ListingView("Judgements")
        tip = "Take back the selected judgement, unless it is simulated."
        self.remove = button("Remove", slot=self._remove, tip=tip)
        self._judgements: tuple[ReceivedJudgement, ...] = ()
        self.table.selectionModel().selectionChanged.connect(self._enable_remove)
        self.setLayout(column(self.table))

    def refresh(self) -> None:
        feedback = feedback_of(self.session.board)
        listed = dict(reversed(feedback.listed().items())) if feedback else {}
        self._judgements = tuple(listed.values())
        rows = tuple(_row(*each, self.session.board.subject.has(Capability.TEXT)) for each in listed.items())
        captions = pair_captions(feedback) if feedback else SEGMENT_CAPTIONS
        self.table.show_listing(TextTable(("", "Preferred", "", *captions), rows))
        self._enable_remove()

    def _removable(self) -> Judgement | None:
        """The selected judgement, unless it is simulated."""
        selected = (self._judgements[index.row()] for index in self.table.selectionModel().selectedRows())
        return next((each.judgement for each in selected if not each.simulated), None)

    def _enable_remove(self) -> None:
        self.remove.setEnabled(self._removable() is not None)

    def _remove(self) -> None:
        world = self.session.document.subject
        judgements = list(judgements_of(world))
        if (selected := self._removable()) and selected in judgements:
            judgements.remove(selected)
            self.session.document.edit(world.changed(judgements=judgements), "Remove a judgement")


def _row(place: int, received: ReceivedJudgement, is_text: bool) -> tuple[str, ...]:
    judgement, simulated = received
    segments = (
        each.states[-1] if is_text else f"{each.states[0]}: {' '.join(each.actions)} → {each.states[-1]}"
        for each in (judgement.left, judgement.right)
    )
    return str(place + 1), judgement.verdict, "simulated" if simulated else "", *segments
