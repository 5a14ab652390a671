"""Reading and editing text worlds."""

from rlsim.gui.canvases.canvas import Canvas
from rlsim.gui.session.editor_spec import EditorSpec

EDITOR = EditorSpec(canvas=Canvas, algorithms=("soft-value-iteration",))
