"""The tools for drawing a graph."""

from PySide6.QtWidgets import QWidget

from rlsim.gui.canvases.canvas import DRIVE, ERASE, POLICY, SELECT
from rlsim.gui.canvases.graph.canvas import GraphCanvas
from rlsim.gui.widgets.buttons import button
from rlsim.gui.widgets.labels import heading, note
from rlsim.gui.widgets.layouts import column, row
from rlsim.gui.widgets.tool_palette import Tool, ToolPalette

_ACTION_TIP = "Drag from state to state for an action, or from an action to a state for another outcome."
_DRIVE_TIP = "Click an action, or the state to head for, and the agent takes it."
TOOLS = (
    Tool(SELECT, "Select", "mdi6.cursor-default-outline", "Drag a state or a label to move it. Double-click to edit."),
    Tool("state", "State", "mdi6.plus-circle-outline", "Click to add a state."),
    Tool("action", "Action", "mdi6.ray-start-arrow", _ACTION_TIP),
    Tool("start", "Start", "mdi6.map-marker", "Click the states where an episode may begin."),
    Tool("terminal", "End", "mdi6.flag-checkered", "Click a state to make it terminal, or ordinary again."),
    Tool(ERASE, "Erase", "mdi6.eraser", "Click a state, an action or an outcome to delete it."),
    Tool(POLICY, "Policy", "mdi6.arrow-top-right", "Click the action that each state should take."),
    Tool(DRIVE, "Act", "mdi6.gamepad-variant-outline", _DRIVE_TIP),
)


class GraphPalette(QWidget):
    def __init__(self, canvas: GraphCanvas) -> None:
        super().__init__()
        self._canvas = canvas
        self.tools, self._hint = ToolPalette(TOOLS), note()
        self.fit = button("Fit", "mdi6.fit-to-screen-outline", canvas.fit, "Bring the whole graph into view.")
        self.arrange = button(
            "Arrange", "mdi6.graph-outline", canvas.arrange, "Lay the states and labels out automatically."
        )
        self.clear = button("Clear the policy", "mdi6.close", canvas.clear_policy)
        self.setLayout(column(heading("Draw"), self.tools, self._hint, self.clear, row(self.fit, self.arrange)))
        self.tools.chosen.connect(canvas.set_tool)
        self.tools.chosen.connect(self._follow)
        canvas.pictureChanged.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        """Only what works on the picture now showing can be pressed."""
        usable = self._canvas.usable_tools
        for key, tool in self.tools.buttons.items():
            tool.setEnabled(key in usable)
        for each in self.fit, self.arrange:
            each.setEnabled("state" in usable)
        if self.tools.current not in usable:
            self.tools.choose("select")
        self.clear.setVisible(self.tools.current == "policy")
        drawing = "state" in usable or self.tools.current != "select"
        tip = next(tool.tip for tool in TOOLS if tool.key == self.tools.current)
        self._hint.setText(tip if drawing else "In the table, double-click a cell to edit it.")
