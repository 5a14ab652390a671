"""Playing and editing bandits."""

from rlsim.gui.canvases.bandit.canvas import BanditCanvas
from rlsim.gui.canvases.bandit.palette import BanditPalette
from rlsim.gui.canvases.editor import Editor
from rlsim.runs.view import Secret, View

EDITOR = Editor(
    canvas=BanditCanvas,
    palette=BanditPalette,
    algorithms=("epsilon-greedy",),
    view=View(hidden=frozenset({Secret.MEANS})),
)
