"""The live bandit: click a machine to pull it, and drag a true distribution to change it."""

from PySide6.QtCore import QLineF, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from rlsim.drawing.bandit.layout import BanditLayout
from rlsim.drawing.primitives.shapes import fill_with, pen
from rlsim.drawing.theme import faded
from rlsim.gui.canvases.bandit.handles import DragHandle, drag_handles
from rlsim.gui.canvases.canvas import Canvas
from rlsim.gui.session.session import Session
from rlsim.runs.view_state import BoardLayer
from rlsim.worlds.bandit import edits
from rlsim.worlds.bandit.model import BANDIT_STATE

_GRASP = 10  # pixels from a handle
_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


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
        arm_layout, point = self.arm_layout, event.position()
        if event.button() != Qt.MouseButton.LeftButton:
            return
        self._held = _handle_at(arm_layout, point)
        if self._held:
            self.choose(self._held.arm)
            self.move_camera(low=arm_layout.axis.low, high=arm_layout.axis.high)
        elif (arm := arm_layout.arm_at(point)) is not None:
            self.choose(arm)
            if point.y() < arm_layout.plot.top():
                self._use_arm()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._held and self._held.arm < len(self.subject.arms):
            with self.session.reporting():
                self.edit(edits.set_reward(self.subject, self._held.arm, self._held.dragged(point)), "Change an arm")
            return
        arm_layout = self.arm_layout
        if _handle_at(arm_layout, point):
            self.setCursor(Qt.CursorShape.SizeAllCursor)
        elif arm_layout.machines.contains(point):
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
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Down):
            self._use_arm()
        else:
            super().keyPressEvent(event)

    def tooltip(self, point: QPointF) -> str:
        handle = _handle_at(self.arm_layout, point)
        return handle.tip if handle else super().tooltip(point)

    def paint_overlay(self, qpainter: QPainter) -> None:
        arm_layout, theme = self.arm_layout, self.theme
        if arm_layout.arms and not arm_layout.short and (arm_layout.truth or self.hasFocus()):
            fill_with(qpainter, faded(theme.accent, 0.06))
            qpainter.drawRoundedRect(arm_layout.column(self.arm, arm_layout.plot), 6, 6)
        qpainter.setPen(pen(theme.ink, 1.5))
        qpainter.setBrush(theme.panel)
        for handle in drag_handles(arm_layout):
            if arm_layout.levers or handle.arm == self.arm:
                qpainter.drawEllipse(handle.at, 4.5, 4.5)

    def _use_arm(self) -> None:
        """Pull it, or on the policy layer make it the policy."""
        if self.board.mdp is None:
            return
        name = self.subject.arms[self.arm].name
        if self.session.view.layer is BoardLayer.POLICY:
            self.change(
                "Paint the policy", policy={} if self.subject.policy == {BANDIT_STATE: name} else {BANDIT_STATE: name}
            )
        else:
            self.session.run.drive(name)


def _handle_at(arm_layout: BanditLayout, point: QPointF) -> DragHandle | None:
    """The nearest within reach. The whole of a mean's line serves as its handle."""
    mine = [
        handle
        for handle in drag_handles(arm_layout)
        if abs(arm_layout.arm_x(handle.arm) - point.x()) <= arm_layout.width / 2
    ]
    nearest = min(mine, key=lambda handle: QLineF(handle.at, point).length(), default=None)
    if nearest and QLineF(nearest.at, point).length() <= _GRASP:
        return nearest
    return mine[0] if mine and abs(mine[0].at.y() - point.y()) <= _GRASP / 2 else None
