"""The live board. A kind of subject adds its own editing by mouse and keys."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, Qt, QVariantAnimation
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent

from rlsim.core.subject import Subject
from rlsim.drawing.board import Board
from rlsim.drawing.run_forms import shown_run_form
from rlsim.gui.canvases.board_view import BoardView
from rlsim.gui.session.session import Session
from rlsim.runs.view_state import BoardLayer

Key = Qt.Key

# The keys that mean the same on every canvas. A zoom of 0 shows it all.
ARROWS: dict[int, str] = {Key.Key_Up: "up", Key.Key_Right: "right", Key.Key_Down: "down", Key.Key_Left: "left"}
NUDGES: dict[int, tuple[int, int]] = dict(zip(ARROWS, [(0, -1), (1, 0), (0, 1), (-1, 0)], strict=True))
ZOOMS: dict[int, float] = {Key.Key_Plus: 1.4, Key.Key_Equal: 1.4, Key.Key_Minus: 1 / 1.4, Key.Key_0: 0, Key.Key_Home: 0}
ENTER, DELETE = (Key.Key_Return, Key.Key_Enter), (Key.Key_Delete, Key.Key_Backspace)

SELECT, POLICY, DRIVE, ERASE = "select", "policy", "drive", "erase"  # the tools that several kinds of world share

_PRESSES = QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick
_LONGEST_MOVE_MS = 260
_FLASH_MS = 700
_FASTEST_ANIMATED = 20  # steps a second
_MAX_FLASHED_STATES = 10_000


class Canvas(BoardView):
    def __init__(self, session: Session) -> None:
        super().__init__(session.board, session.theme)
        self.session, self.tool = session, SELECT
        self._gesture: object = None
        self._flashed: list[int] = []
        self._motion = QVariantAnimation(self, startValue=0.0, endValue=1.0)
        self._flash = QVariantAnimation(self, startValue=1.0, endValue=0.0, duration=_FLASH_MS)
        self._motion.valueChanged.connect(self._animate)
        self._flash.valueChanged.connect(self._animate)
        session.boardChanged.connect(self._follow)
        session.themeChanged.connect(self._follow)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    @property
    def subject(self) -> Any:
        """That on which to base an edit. The board's can lag behind it."""
        return self.session.subject

    def edit(self, subject: Subject, text: str) -> None:
        """All edits between a press of the mouse and its release make one undo step."""
        self.session.document.edit(subject, text, self._gesture)

    def change(self, text: str, **keys: Any) -> None:
        """Edit some of the subject's keys. A refusal goes to the banner."""
        with self.session.reporting():
            self.edit(self.subject.changed(**keys), text)

    def set_tool(self, tool: str) -> None:
        self.tool = tool
        if tool == POLICY:
            self.session.change_view(layer=BoardLayer.POLICY)

    def clear_policy(self) -> None:
        self.change("Clear the policy", policy={})

    def move_camera(self, **keys: float) -> None:
        self.session.change_view(camera=self.session.view.camera | keys)

    def event(self, event: QEvent) -> bool:
        kind = event.type()
        if isinstance(event, QMouseEvent | QWheelEvent) and shown_run_form(self.board):  # the world is out of sight
            if isinstance(event, QMouseEvent) and kind in _PRESSES:
                self.pick(event)
            return True
        if kind in _PRESSES:
            self._gesture = object()
        handled = super().event(event)
        if kind == QEvent.Type.MouseButtonRelease:
            self._gesture = None
        return handled

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pick(event)

    def pick(self, event: QMouseEvent) -> None:
        """Select the state that is clicked. That is all that a click does in a form of the learner's."""
        if event.button() == Qt.MouseButton.LeftButton:
            entry = self.entry_at(event.position())
            self.session.select(entry.state if entry else None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if action := self._action_for(event.key()):
            self.session.run.drive(action)
        elif event.key() == Key.Key_Escape and self.board.selected is not None:
            self.session.select(None)
        else:
            super().keyPressEvent(event)

    def _action_for(self, key: int) -> str | None:
        """An arrow names its action, and a digit counts among those that the agent has."""
        mdp, snapshot = self.board.mdp, self.board.snapshot
        if mdp is None or snapshot is None or snapshot.upcoming is None:
            return None
        offered = mdp.actions_of(snapshot.upcoming)
        keys = dict(zip(range(Key.Key_1, Key.Key_9 + 1), offered, strict=False))
        return (keys | {key: name for key, name in ARROWS.items() if name in offered}).get(key)

    def _follow(self) -> None:
        old, new, run = self.board, self.session.board, self.session.run
        self.board, self.theme = new, self.session.theme
        if steps := _steps_between(old, new):
            self._motion.stop()
            if steps == 1 and not (run.playing and run.speed > _FASTEST_ANIMATED):
                self._motion.setDuration(round(min(_LONGEST_MOVE_MS, 800 / run.speed if run.playing else np.inf)))
                self._motion.start()
        if flipped := _flipped_states(old, new):
            self._flashed = flipped
            self._flash.stop()
            self._flash.start()
        elif not _same_states(old, new):
            self._flash.stop()
        self._animate()

    def _animate(self) -> None:
        running = QVariantAnimation.State.Running
        motion = self._motion.currentValue() if self._motion.state() == running else 1.0
        flash = dict.fromkeys(self._flashed, self._flash.currentValue()) if self._flash.state() == running else {}
        self.show_board(replace(self.board, motion=motion, flash=flash), self.theme)


def wheel_zoom(event: QWheelEvent) -> float:
    return float(1.25 ** (event.angleDelta().y() / 120))


def next_action(offered: list[str], painted: object) -> str:
    """The action after the painted one, wrapping round, or the first if none is painted."""
    return offered[(offered.index(painted) + 1) % len(offered) if painted in offered else 0]


def _steps_between(old: Board, new: Board) -> int:
    return new.snapshot.counts.steps - old.snapshot.counts.steps if old.snapshot and new.snapshot else 0


def _same_states(old: Board, new: Board) -> bool:
    return old.mdp is not None and new.mdp is not None and old.mdp.state_count == new.mdp.state_count


def _flipped_states(old: Board, new: Board) -> list[int]:
    """The states whose best actions an edit changed, in the new board's numbering."""
    if not (old.mdp and new.mdp and old.exact and new.exact) or old.exact is new.exact:
        return []
    if max(old.mdp.state_count, new.mdp.state_count) > _MAX_FLASHED_STATES:
        return []
    _, before, after = np.intersect1d(old.mdp.states.keys, new.mdp.states.keys, return_indices=True)
    # The sines of whole numbers are independent, so each set of best actions sums to a number of its own.
    was = old.mdp.per_state(np.add, old.exact.best * np.sin(old.mdp.action + 1.0))
    now = new.mdp.per_state(np.add, new.exact.best * np.sin(new.mdp.action + 1.0))
    return [int(state) for state in after[was[before] != now[after]]]
