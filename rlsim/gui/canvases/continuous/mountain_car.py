"""Dragging mountain car's flag and its start."""

from PySide6.QtWidgets import QWidget

from rlsim.drawing.continuous.mountain_car import Valley
from rlsim.drawing.continuous.painter import ContinuousPicture
from rlsim.gui.canvases.continuous.canvas import ContinuousCanvas, Handle, within
from rlsim.gui.session.editor_spec import EditorSpec
from rlsim.gui.widgets.labels import note
from rlsim.worlds.continuous.mountain_car import LEFT_WALL, RIGHT_WALL, START_SPREAD


class MountainCarCanvas(ContinuousCanvas):
    def handles(self, picture: ContinuousPicture) -> list[Handle]:
        if not isinstance(valley := picture.scene, Valley):
            return []
        starts = LEFT_WALL + START_SPREAD, RIGHT_WALL - START_SPREAD
        return [
            Handle(
                "Move the goal", valley.goal_foot, lambda to: {"goal": within(valley.position_at(to), -0.3, RIGHT_WALL)}
            ),
            Handle("Move the start", valley.start_pin, lambda to: {"start": within(valley.position_at(to), *starts)}),
        ]


def _palette(canvas: MountainCarCanvas) -> QWidget:
    return note("Drag the flag or the start. Click the picture and hold ← or → to drive; ↓ coasts.")


EDITOR = EditorSpec(canvas=MountainCarCanvas, palette=_palette, algorithms=("semi-gradient-sarsa",))
