"""Playing and editing bandits."""

from rlsim.gui.canvases.bandit.canvas import BanditCanvas
from rlsim.gui.canvases.bandit.palette import BanditPalette
from rlsim.gui.session.editor_spec import EditorSpec
from rlsim.runs.view_state import Hideable, ViewState

_OPENING_VIEW = ViewState(hidden=frozenset({Hideable.MEANS}))
EDITOR = EditorSpec(canvas=BanditCanvas, palette=BanditPalette, algorithms=("epsilon-greedy",), view=_OPENING_VIEW)
