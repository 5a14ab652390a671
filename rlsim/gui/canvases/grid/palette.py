"""The grid's tools, the settings of the one in hand, and what concerns the whole map."""

from itertools import count
from typing import Annotated

from pydantic import Field
from PySide6.QtWidgets import QCheckBox, QWidget

from rlsim.core.model import FrozenModel, Knob
from rlsim.gui.canvases.canvas import POLICY, SELECT
from rlsim.gui.canvases.grid.canvas import GridCanvas
from rlsim.gui.canvases.grid.tools import REWARD_TIP, TOOLS, Brush, RewardText, optional_reward
from rlsim.gui.widgets import slider
from rlsim.gui.widgets.buttons import button
from rlsim.gui.widgets.collapsible import CollapsibleSection
from rlsim.gui.widgets.knob_form import KnobForm
from rlsim.gui.widgets.labels import ErrorLabel, heading, label, note, plain_tooltip
from rlsim.gui.widgets.layouts import column, row
from rlsim.gui.widgets.tool_palette import ToolPalette
from rlsim.runs.view_state import Hideable
from rlsim.worlds.grid import Grid, edits
from rlsim.worlds.grid.maze import generate_maze
from rlsim.worlds.reward_text import reward_text
from rlsim.worlds.rewards import Reward

_TIPS = {tool.key: tool.tip for tool in TOOLS}


def _text_of(reward: Reward | None) -> str:
    return "" if reward is None else reward_text(reward)


class MapSettings(FrozenModel):
    """What is typed rather than painted or slid."""

    rows: Annotated[int, Knob(main=True)] = Field(default=1, ge=1, title="Rows")
    columns: Annotated[int, Knob(main=True)] = Field(default=1, ge=1, title="Columns")
    bump: RewardText = Field(
        default="", title="Hitting a wall pays", description=f"Empty for the same as any other move. {REWARD_TIP}"
    )
    step: RewardText = Field(default="0", title="A step pays", description=REWARD_TIP)

    @staticmethod
    def of(grid: Grid) -> "MapSettings":
        rows, columns = grid.layout.shape
        return MapSettings(rows=rows, columns=columns, bump=_text_of(grid.bump_reward), step=_text_of(grid.step_reward))

    def apply(self, grid: Grid) -> Grid:
        old = MapSettings.of(grid)
        if self.bump != old.bump:
            grid = grid.changed(bump_reward=optional_reward(self.bump))
        if self.step != old.step:
            grid = grid.changed(step_reward=optional_reward(self.step))
        return edits.resize(grid, self.rows, self.columns)


class SelectedCellsForm(QWidget):
    """The reward of the selected cells, and whether they end the episode."""

    def __init__(self, canvas: GridCanvas) -> None:
        super().__init__()
        self._canvas, self._title, self.problem = canvas, label(), ErrorLabel()
        self.reward = slider.LineEdit("Reward of the selected cells")
        self.reward.setPlaceholderText("as usual")
        self.reward.setToolTip(plain_tooltip(REWARD_TIP))
        self.terminal = QCheckBox("Ends the episode")
        self.terminal.setAccessibleName("The selected cells end the episode")
        self.setLayout(column(row(self._title, self.reward), self.problem, self.terminal, spacing=4))
        self.reward.typed.connect(self._set_reward)
        self.terminal.clicked.connect(self._set_terminal)

    def refresh(self) -> None:
        if block := self._canvas.block:
            tile = self._canvas.grid.layout.tile(block.anchor)
            self._title.setText(f"{block.title} {'pays' if block.anchor == block.cursor else 'pay'}")
            self.reward.show_text(_text_of(tile.reward))
            self.terminal.setChecked(tile.terminal)
            self.problem.say("")

    def _set_reward(self, text: str) -> None:
        with self.problem.reporting():
            self._paint(edits.add_keys(reward=optional_reward(text)), "Set reward")

    def _set_terminal(self, terminal: bool) -> None:
        self._paint(edits.add_keys(terminal=terminal), "Set terminal")
        self.refresh()

    def _paint(self, change: edits.TileEdit, text: str) -> None:
        if block := self._canvas.block:
            self._canvas.edit(edits.paint(self._canvas.grid, block.cells, edits.except_walls(change)), text)


class GridPalette(QWidget):
    def __init__(self, canvas: GridCanvas) -> None:
        super().__init__()
        self._canvas, self._seeds = canvas, count()
        self.tools, self._tip = ToolPalette(TOOLS, columns=4), note()
        self.settings, self.map = KnobForm(self._set_brush), KnobForm(self._set_map)
        self.selected = SelectedCellsForm(canvas)
        self.clear_button = button("Clear the arrows", "mdi6.close", canvas.clear_policy)
        self.maze_button = button("Generate a maze", "mdi6.dice-5-outline", self._generate_maze, "A new one each time.")
        self.fold = CollapsibleSection("Size, rewards, maze")
        self.fold.contents.addWidget(self.map)
        self.fold.contents.addWidget(self.maze_button)
        parts = heading("Paint"), self.tools, self._tip, self.settings, self.selected, self.clear_button, self.fold
        self.setLayout(column(*parts, spacing=4))
        self.tools.chosen.connect(self._choose_tool)
        for signal in canvas.cellRangeChanged, canvas.session.subjectChanged, canvas.session.viewChanged:
            signal.connect(self._refresh)
        self._choose_tool(self.tools.current)

    def _choose_tool(self, key: str) -> None:
        self._canvas.set_tool(key)
        self._tip.setText(_TIPS[key])
        self._tip.setVisible(key != SELECT)
        self.settings.show_model(self._canvas.brushes.get(key, Brush()))
        self.settings.setVisible(bool(self.settings.controls))
        self.clear_button.setVisible(key == POLICY)
        self._refresh()

    def _refresh(self) -> None:
        canvas = self._canvas
        secret = Hideable.MODEL in canvas.session.view.hidden
        self.selected.setVisible(canvas.tool == SELECT and canvas.block is not None and not secret)
        self.selected.refresh()
        self.map.show_model(MapSettings.of(canvas.grid))
        self.clear_button.setEnabled(bool(canvas.grid.policy))

    def _set_brush(self, brush: Brush, text: str, gesture: object) -> None:
        self._canvas.brushes[self._canvas.tool] = brush
        self.settings.show_model(brush)

    def _set_map(self, settings: MapSettings, text: str, gesture: object) -> None:
        self._canvas.edit(settings.apply(self._canvas.grid), text)

    def _generate_maze(self) -> None:
        with self._canvas.session.reporting():
            self._canvas.edit(generate_maze(self._canvas.grid, next(self._seeds)), "Generate a maze")
