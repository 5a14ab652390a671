"""The bandit's canvas: click a machine to pull it, or drag a handle to change an arm's reward distribution."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from rlsim.drawing.bandit.layout import BELL_REACH, REACH, BanditLayout
from rlsim.drawing.primitives.shapes import fill_with, pen
from rlsim.drawing.theme import faded
from rlsim.gui.canvases.canvas import ENTER, Canvas, Key
from rlsim.gui.session.session import Session
from rlsim.runs.view_state import BoardLayer
from rlsim.worlds.bandit import edits
from rlsim.worlds.bandit.model import BANDIT_STATE, ArmReward, RandomMeanNormal
from rlsim.worlds.rewards import Discrete, Normal, Reward, reward_mean

_ONE_DEVIATION = 0.6065  # the height of a bell there, as a share of its peak
_GRAB_DISTANCE = 10  # pixels from a handle
_STEPS = {Key.Key_Left: -1, Key.Key_Right: 1}


class DragHandle(NamedTuple):
    arm: int
    at: QPointF
    tip: str
    dragged: Callable[[QPointF], ArmReward]  # the arm's reward with the handle at another point


def drag_handles(layout: BanditLayout) -> Iterator[DragHandle]:
    """There are none while the truth is hidden."""
    for arm, reward in enumerate(() if layout.short else layout.truth or ()):
        x, y = layout.arm_x(arm), layout.axis.y
        at = QPointF(x - 0.44 * layout.width * layout.roomy, y(reward_mean(reward)))
        yield DragHandle(arm, at, "Drag to move the mean", partial(_with_mean, layout, reward))
        if isinstance(reward, Normal):
            at = QPointF(x + _ONE_DEVIATION * BELL_REACH * layout.width, y(reward.mean - reward.sd))
            yield DragHandle(arm, at, "Drag to change the spread", partial(_with_spread, layout, arm, reward))
        if isinstance(reward, Discrete):
            for index, (probability, value, _) in enumerate(reward.branches()):
                at = QPointF(x + probability * REACH * layout.width, y(value))
                tip = "Drag up or down for the reward, and sideways for its probability"
                yield DragHandle(arm, at, tip, partial(_with_value, layout, reward, index, at))


def _with_mean(layout: BanditLayout, reward: Reward, to: QPointF) -> Reward:
    return edits.with_mean(reward, layout.axis.value_at(to.y()))


def _with_spread(layout: BanditLayout, arm: int, reward: Normal, to: QPointF) -> ArmReward:
    """A mean that each run draws is still drawn afterwards."""
    written = layout.arms[arm].reward
    spread = max(round(reward.mean - layout.axis.value_at(to.y()), layout.axis.decimals), 0.0)
    return (written if isinstance(written, RandomMeanNormal) else reward).changed(sd=spread)


def _with_value(layout: BanditLayout, reward: Discrete, index: int, start: QPointF, to: QPointF) -> Discrete:
    """It goes one way at a time, so that changing a probability leaves a whole-number reward whole."""
    moved, value, probability = to - start, reward.values[index], reward.probabilities[index]
    if abs(moved.y()) > abs(moved.x()):
        value = layout.axis.value_at(to.y())
    else:
        probability = min(max(round(probability + moved.x() / (REACH * layout.width), 2), 0), 1)
    return edits.with_value(reward, index, value, probability)


class BanditCanvas(Canvas):
    armChosen = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._arm = 0
        self._held: DragHandle | None = None
        self.setMouseTracking(True)
        self.setAccessibleDescription("Left and right choose an arm, and Enter pulls it.")

    @property
    def arm_layout(self) -> BanditLayout:
        return BanditLayout(self.area, self.board, self.theme)

    @property
    def arm(self) -> int:
        """The one that the palette edits, and that Enter pulls."""
        return max(min(self._arm, len(self.subject.arms) - 1), 0)

    def choose(self, arm: int) -> None:
        self._arm = arm
        self.armChosen.emit()
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        layout, point = self.arm_layout, event.position()
        if event.button() != Qt.MouseButton.LeftButton:
            return
        self._held = _handle_at(layout, point)
        if self._held:
            self.choose(self._held.arm)
            self.move_camera(low=layout.axis.low, high=layout.axis.high)
        elif (arm := layout.arm_at(point)) is not None:
            self.choose(arm)
            if point.y() < layout.plot.top():
                self._use_arm()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._held and self._held.arm < len(self.subject.arms):
            with self.session.reporting():
                self.edit(edits.set_reward(self.subject, self._held.arm, self._held.dragged(point)), "Change an arm")
            return
        layout = self.arm_layout
        if _handle_at(layout, point):
            self.setCursor(Qt.CursorShape.SizeAllCursor)
        elif layout.machines.contains(point):
            self.setCursor(Qt.CursorShape.PointingHandCursor)
        else:
            self.unsetCursor()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._held:
            self._held = None
            self.session.change_view(camera={})

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _STEPS.get(Qt.Key(event.key())):
            self.choose((self.arm + step) % max(len(self.subject.arms), 1))
        elif event.key() in (*ENTER, Key.Key_Down):
            self._use_arm()
        else:
            super().keyPressEvent(event)

    def tooltip(self, point: QPointF) -> str:
        handle = _handle_at(self.arm_layout, point)
        return handle.tip if handle else super().tooltip(point)

    def draw_overlay(self, qpainter: QPainter) -> None:
        layout, theme = self.arm_layout, self.theme
        if layout.arms and not layout.short and (layout.truth or self.hasFocus()):
            fill_with(qpainter, faded(theme.accent, 0.06))
            qpainter.drawRoundedRect(layout.column(self.arm, layout.plot), 6, 6)
        fill_with(qpainter, theme.panel, pen(theme.ink, 1.5))
        for handle in drag_handles(layout):
            if layout.levers or handle.arm == self.arm:
                qpainter.drawEllipse(handle.at, 4.5, 4.5)

    def _use_arm(self) -> None:
        """Pull it, or on the policy layer make it the policy."""
        if self.board.mdp is None:
            return
        name = self.subject.arms[self.arm].name
        if self.session.view.layer is BoardLayer.POLICY:
            policy = {BANDIT_STATE: name}
            self.change("Paint the policy", policy={} if self.subject.policy == policy else policy)
        else:
            self.session.run.drive(name)


def _handle_at(layout: BanditLayout, point: QPointF) -> DragHandle | None:
    """The nearest within reach. The whole of a mean's line serves as its handle."""
    mine = [handle for handle in drag_handles(layout) if abs(layout.arm_x(handle.arm) - point.x()) <= layout.width / 2]
    nearest = min(mine, key=lambda handle: QLineF(handle.at, point).length(), default=None)
    if nearest and QLineF(nearest.at, point).length() <= _GRAB_DISTANCE:
        return nearest
    return mine[0] if mine and abs(mine[0].at.y() - point.y()) <= _GRAB_DISTANCE / 2 else None
