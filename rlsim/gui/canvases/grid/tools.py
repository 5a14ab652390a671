"""The tools, in the palette's order."""

from rlsim.gui.canvases.grid import brushes
from rlsim.gui.widgets.tool_palette import Tool

SELECT, DRIVE, POLICY, ERASE = "select", "drive", "policy", "erase"

TOOLS = (
    Tool(SELECT, "Select", "mdi6.cursor-default-outline", "Click a cell to inspect it. Drag to set many rewards."),
    Tool("wall", "Wall", "mdi6.wall", "Drag to build walls. Begin on a wall to take them down."),
    Tool("goal", "Goal", "mdi6.flag-checkered", "A cell that pays and ends the episode."),
    Tool("pit", "Pit", "mdi6.fire", "A cell that costs and ends the episode."),
    Tool("start", "Start", "mdi6.map-marker", "Click or drag to move the start. Shift adds another."),
    Tool("reward", "Reward", "mdi6.cash-plus", "A cell that pays, and lets the episode go on."),
    Tool("wind", "Wind", "mdi6.weather-windy", "Pushes every move that begins in the cell."),
    Tool("jump", "Jump", "mdi6.debug-step-over", "Drag from a cell, or from the selected ones, to where it leads."),
    Tool("toll", "Toll", "mdi6.ray-start-arrow", "Drag from a cell to the next to give that one move a reward."),
    Tool(POLICY, "Policy", "mdi6.arrow-top-right", "Drag along a route, or click a cell's side. Shift adds a tie."),
    Tool(DRIVE, "Drive", "mdi6.gamepad-variant-outline", "Click beside the agent to move it, or use the arrow keys."),
    Tool(ERASE, "Erase", "mdi6.eraser", "Back to plain floor."),
)


def new_brushes() -> dict[str, brushes.Brush]:
    """For each tool that paints, its brush with the usual settings."""
    return {
        "wall": brushes.WallBrush(),
        "goal": brushes.GoalBrush(),
        "pit": brushes.PitBrush(),
        "start": brushes.StartBrush(),
        "reward": brushes.RewardBrush(),
        "wind": brushes.WindBrush(),
        "jump": brushes.JumpBrush(),
        "toll": brushes.MoveRewardBrush(),
        POLICY: brushes.PolicyBrush(),
        ERASE: brushes.EraserBrush(),
    }
