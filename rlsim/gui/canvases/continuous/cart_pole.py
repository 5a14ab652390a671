"""Dragging cart-pole's limits, start and pole, and choosing which two of its four axes are mapped."""

from itertools import combinations

from PySide6.QtCore import QLineF, QPointF
from PySide6.QtWidgets import QWidget

from rlsim.drawing.continuous.cart_pole import Track
from rlsim.drawing.continuous.painter import ContinuousPicture
from rlsim.drawing.continuous.visibility import VisibleFunction
from rlsim.drawing.coordinates.section import ACROSS, UP
from rlsim.gui.canvases.continuous.canvas import ContinuousCanvas, Handle, within
from rlsim.gui.session.editor_spec import EditorSpec
from rlsim.gui.widgets.buttons import combo_box, set_items
from rlsim.gui.widgets.labels import note
from rlsim.gui.widgets.layouts import column

_START_ROOM = 0.1  # metres between the start and a limit


class CartPoleCanvas(ContinuousCanvas):
    def handles(self, picture: ContinuousPicture) -> list[Handle]:
        if not isinstance(track := picture.scene, Track):
            return []
        world, reach = self.subject, self.subject.max_position - _START_ROOM

        def limit(to: QPointF) -> dict[str, float]:
            return {"max_position": within(abs(track.position_at(to)), max(abs(world.start) + _START_ROOM, 0.5), 5)}

        def length(to: QPointF) -> dict[str, float]:
            return {"pole_length": within(QLineF(track.hinge, to).length() / track.pole_metre, 0.2, 3)}

        return [
            *(Handle("Move the track's limits", track.on_track(side * world.max_position), limit) for side in (-1, 1)),
            Handle(
                "Move the start", track.start_pin, lambda to: {"start": within(track.position_at(to), -reach, reach)}
            ),
            Handle("Change the pole's length", track.along_pole(picture.shown.state[2]), length),
        ]


class CartPolePalette(QWidget):
    def __init__(self, canvas: CartPoleCanvas) -> None:
        super().__init__()
        self._canvas, names = canvas, list(canvas.subject.ranges())
        self._pairs = list(combinations(range(len(names)), 2))
        self._titles = {f"{x},{y}": f"{names[x]}, {names[y]}".capitalize() for x, y in self._pairs}
        self.axes = combo_box("Axes of the map", "The other two are held where the agent is.")
        self.setLayout(
            column(note("Drag the limits, start or pole. Click the picture and press ← or → to push."), self.axes)
        )
        self.axes.activated.connect(self._choose)
        canvas.session.viewChanged.connect(self._show_axes)
        self._show_axes()

    def _choose(self, index: int) -> None:
        self._canvas.move_camera(**dict(zip((ACROSS, UP), self._pairs[index], strict=True)))

    def _show_axes(self) -> None:
        set_items(self.axes, self._titles, "{},{}".format(*sorted(VisibleFunction(self._canvas.session.board).axes)))


EDITOR = EditorSpec(canvas=CartPoleCanvas, palette=CartPolePalette, algorithms=("semi-gradient-sarsa",))
