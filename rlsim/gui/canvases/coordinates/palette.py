"""The tools of a world with coordinates, and the chooser of the axes to show."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QComboBox, QFormLayout, QWidget

from rlsim.core.explanation import format_number
from rlsim.drawing.coordinates.picture import HEAT_MAP, LINE, MAPS, POLICIES, POLICY_MAP, SURFACE
from rlsim.drawing.coordinates.section import ACROSS, UP, shown_axes
from rlsim.gui.canvases.canvas import DRIVE, POLICY, SELECT
from rlsim.gui.canvases.coordinates.canvas import CoordinatesCanvas
from rlsim.gui.widgets.buttons import button, combo_box, set_items
from rlsim.gui.widgets.labels import label, note
from rlsim.gui.widgets.layouts import column, container
from rlsim.gui.widgets.tool_palette import Tool, ToolPalette

TOOLS = (
    Tool(
        SELECT, "Select", "mdi6.cursor-default-outline", "Click a state to see its values. Drag a surface to turn it."
    ),
    Tool(POLICY, "Policy", "mdi6.arrow-top-right", "Drag to paint an action. The right button erases."),
    Tool(DRIVE, "Act", "mdi6.gamepad-variant-outline", "Click the state to head for, or press an action's number."),
)

_AXIS_COUNTS = dict.fromkeys([MAPS, HEAT_MAP, POLICY_MAP, SURFACE, POLICIES], 2) | {LINE: 1}
_MAX_LISTED = 1_000


class CoordinatesPalette(QWidget):
    def __init__(self, canvas: CoordinatesCanvas, tools: Sequence[Tool] = TOOLS, columns: int = 3) -> None:
        super().__init__()
        self.canvas, self._tips = canvas, {tool.key: tool.tip for tool in tools}
        self.tools, self._tip, self.chooser = ToolPalette(tools, columns), note(), AxisChooser(canvas)
        self.brush = combo_box("The action to paint")
        self._painting = container(column(self.brush, button("Clear the policy", "mdi6.close", canvas.clear_policy)))
        self.contents = column(self.tools, self._tip, self._painting, self.chooser, spacing=4)
        self.setLayout(self.contents)
        self.tools.chosen.connect(canvas.set_tool)
        self.tools.chosen.connect(self._show_tool)
        self.brush.activated.connect(self._take_brush)
        canvas.session.pipeline.analysed.connect(self._show_tool)
        self._show_tool()

    def _show_tool(self) -> None:
        tool, mdp = self.tools.current, self.canvas.session.analysis.mdp
        self._tip.setText(self._tips[tool])
        self._tip.setVisible(tool != SELECT)
        self._painting.setVisible(tool == POLICY)
        names = mdp.action_names[:_MAX_LISTED] if mdp else ()
        titles = {"": "The next action"} | {name: name for name in names}
        set_items(self.brush, titles, self.canvas.brush if self.canvas.brush in names else "")
        self._take_brush()

    def _take_brush(self) -> None:
        self.canvas.brush = self.brush.currentData() or None


class AxisChooser(QWidget):
    """Which axes are shown, and where each of the others is held. It is hidden when there are no others."""

    def __init__(self, canvas: CoordinatesCanvas) -> None:
        super().__init__()
        self._canvas, self._shown = canvas, object()
        self.boxes: dict[str, QComboBox] = {}  # by their keys in the camera
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setVerticalSpacing(3)
        canvas.session.boardChanged.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        board, count = self._canvas.board, _AXIS_COUNTS.get(self._canvas.form, 0)
        coordinates, camera = board.mdp.coordinates if board.mdp else None, board.view.camera
        if self._shown == (now := (coordinates, count, camera)):
            return
        self._shown, rows = now, set()
        if coordinates and 0 < count < len(coordinates.axes):
            axes, shown = coordinates.axes, shown_axes(coordinates.axes, camera, count)
            for key, title, axis in zip((ACROSS, UP), ("Across", "Up"), shown, strict=False):
                rows.add(self._fill(key, title, dict(zip(map(str, range(len(axes))), axes, strict=True)), str(axis)))
            for axis, (name, values) in enumerate(zip(axes, coordinates.lattice.values, strict=True)):
                if axis not in shown:
                    titles = {repr(each): format_number(each, 6) for each in values[:_MAX_LISTED].tolist()}
                    rows.add(
                        self._fill(name, name, {"": "follow"} | titles, repr(camera[name]) if name in camera else "")
                    )
        for key, box in self.boxes.items():
            self._form.setRowVisible(box, key in rows)
        self.setVisible(bool(rows))

    def _fill(self, key: str, title: str, titles: dict[str, str], current: str) -> str:
        if key not in self.boxes:
            tip = "" if key in (ACROSS, UP) else "With “follow”, it is that of the selected state or of the agent."
            box = self.boxes[key] = combo_box(title, tip)
            box.activated.connect(partial(self._choose, key))
            self._form.insertRow({ACROSS: 0, UP: 1}.get(key, -1), label(title, wrap=True), box)
        set_items(self.boxes[key], titles, current)
        return key

    def _choose(self, key: str, index: int) -> None:
        camera = {name: value for name, value in self._canvas.session.view.camera.items() if name != key}
        if chosen := self.boxes[key].itemData(index):
            if key == UP and chosen == self.boxes[ACROSS].currentData():
                camera.pop(ACROSS, None)
            camera[key] = float(chosen)
        self._canvas.session.change_view(camera=camera)
