"""Editing a loss landscape."""

from rlsim.core.progress import NEVER
from rlsim.gui.canvases.editor import Editor
from rlsim.gui.canvases.landscape.canvas import LandscapeCanvas
from rlsim.gui.canvases.landscape.palette import LandscapePalette
from rlsim.runs.race_tuning import racers_for, suited

EDITOR = Editor(
    canvas=LandscapeCanvas,
    palette=LandscapePalette,
    algorithms=racers_for,
    added=suited,
    filed=lambda options: {"racers": options.algorithms},
    head_start=NEVER,
    redraws=True,
    speed=lambda landscape: max(5, round(landscape.steps / 15)),
    unused=lambda landscape: () if landscape.data else ("batch",),
)
