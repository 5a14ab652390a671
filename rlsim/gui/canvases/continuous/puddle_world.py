"""Dragging, adding, resizing and erasing puddles, and moving and resizing the goal."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from rlsim.core.tuples import spliced
from rlsim.drawing.continuous.painter import ContinuousPicture, hides_model
from rlsim.drawing.continuous.puddle_world import puddle_shape
from rlsim.drawing.continuous.state_map import StateMap
from rlsim.gui.canvases.canvas import ERASE, SELECT
from rlsim.gui.canvases.continuous.canvas import ContinuousCanvas, Handle, within
from rlsim.gui.session.editor_spec import EditorSpec
from rlsim.gui.widgets.labels import note
from rlsim.gui.widgets.layouts import column
from rlsim.gui.widgets.tool_palette import Tool, ToolPalette
from rlsim.worlds.continuous.puddle_world import Puddle

PUDDLE = "puddle"
TOOLS = (
    Tool(SELECT, "Move", "mdi6.cursor-default-outline", "Drag a puddle, the goal, or one of their handles."),
    Tool(PUDDLE, "Puddle", "mdi6.water-plus-outline", "Click for a round puddle, or drag for a long one."),
    Tool(ERASE, "Erase", "mdi6.eraser", "Click a puddle to remove it. So does the right button, with any tool."),
)

_NEW_RADIUS = 0.08


class PuddleCanvas(ContinuousCanvas):
    def handles(self, picture: ContinuousPicture) -> list[Handle]:
        if self.tool != SELECT or not picture.maps:
            return []
        square, puddles = picture.maps[0], () if hides_model(self.board) else self.subject.puddles
        of_puddles = (each for index, puddle in enumerate(puddles) for each in self._handles_of(index, puddle, square))
        return [*self._goal_handles(square), *of_puddles]

    def handle_at(self, point: QPointF) -> Handle | None:
        """The whole of a puddle is a handle too."""
        if (handle := super().handle_at(point)) or self.tool != SELECT or (index := self._puddle_at(point)) is None:
            return handle
        square, puddle = self.picture.maps[0], self.subject.puddles[index]

        def moved(to: QPointF) -> dict[str, Any]:
            ends = np.array([puddle.start, puddle.end])
            shift = np.subtract(square.coordinates(to), square.coordinates(point))
            start, end = (ends + shift.clip(-ends.max(axis=0), 1 - ends.min(axis=0))).round(2).clip(-1, 2).tolist()
            return self._with(index, puddle, start=start, end=end)

        return Handle("Move the puddle", point, moved)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, maps = event.position(), self.picture.maps
        self.start_drag(None, point)
        if self.tool == ERASE or event.button() == Qt.MouseButton.RightButton:
            if (index := self._puddle_at(point)) is not None:
                self.change("Erase the puddle", puddles=spliced(self.subject.puddles, index))
        elif self.tool == PUDDLE and maps and maps[0].plane.area.contains(point):
            self._add_puddle(maps[0], point)
        else:
            super().mousePressEvent(event)

    def _add_puddle(self, square: StateMap, point: QPointF) -> None:
        index, place = len(self.subject.puddles), _place(square, point)
        puddle = Puddle(start=place, end=place, radius=_NEW_RADIUS)
        self.change("Add a puddle", **self._with(index, puddle))
        self.start_drag(
            Handle("Add a puddle", point, lambda to: self._with(index, puddle, end=_place(square, to))), point
        )

    def _puddle_at(self, point: QPointF) -> int | None:
        if hides_model(self.board) or not (maps := self.picture.maps) or not maps[0].plane.area.contains(point):
            return None
        wet = [index for index, each in enumerate(self.subject.puddles) if puddle_shape(each, maps[0]).contains(point)]
        return wet[-1] if wet else None

    def _with(self, index: int, puddle: Puddle, **changes: Any) -> dict[str, Any]:
        return {"puddles": spliced(self.subject.puddles, index, puddle.changed(**changes))}

    def _handles_of(self, index: int, puddle: Puddle, square: StateMap) -> Iterator[Handle]:
        middle, (across, up) = np.mean([puddle.start, puddle.end], axis=0), np.subtract(puddle.end, puddle.start)
        angle = math.atan2(up, across) + math.pi / 2
        outward = np.array([math.cos(angle), math.sin(angle)])
        outward *= 1 if np.abs(middle + puddle.radius * outward - 0.5).max() <= 0.5 else -1  # the edge that is in sight

        def resized(to: QPointF) -> dict[str, Any]:
            return self._with(index, puddle, radius=within(abs((square.coordinates(to) - middle) @ outward), 0.02, 0.5))

        def end_handle(key: str) -> Handle:
            centre = square.place(*getattr(puddle, key))
            return Handle(
                "Stretch the puddle", centre, lambda to: self._with(index, puddle, **{key: _place(square, to)})
            )

        yield from map(end_handle, ("start", "end"))
        yield Handle("Resize the puddle", square.place(*middle + puddle.radius * outward), resized)

    def _goal_handles(self, square: StateMap) -> Iterator[Handle]:
        (x, y), size = self.subject.goal, self.subject.goal_size

        def resized(to: QPointF) -> dict[str, Any]:
            return {"goal_size": within(np.abs(np.subtract(square.coordinates(to), (x, y))).sum(), 0.02, 0.5)}

        yield Handle("Move the goal", square.place(x, y), lambda to: {"goal": _place(square, to)})
        yield Handle("Resize the goal", square.place(x - size if x > 0.5 else x + size, y), resized)


class PuddlePalette(QWidget):
    def __init__(self, canvas: PuddleCanvas) -> None:
        super().__init__()
        self.tools = ToolPalette(TOOLS)
        self.setLayout(column(self.tools, note("Click the picture, and the arrow keys move the agent."), spacing=4))
        self.tools.chosen.connect(canvas.set_tool)


def _place(square: StateMap, point: QPointF) -> tuple[float, float]:
    x, y = square.coordinates(point)
    return within(x, 0, 1), within(y, 0, 1)


EDITOR = EditorSpec(canvas=PuddleCanvas, palette=PuddlePalette, algorithms=("semi-gradient-sarsa",))
