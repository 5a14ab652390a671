"""Reading and editing text worlds."""

from rlsim.gui.canvases.text.canvas import TextCanvas
from rlsim.gui.canvases.text.palette import TextPalette
from rlsim.gui.session.editor_spec import EditorSpec
from rlsim.runs.view_state import ViewState

EDITOR = EditorSpec(canvas=TextCanvas, palette=TextPalette, algorithms=("rlhf",), view=ViewState(answer_first=False))
