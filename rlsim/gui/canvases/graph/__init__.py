"""Drawing and editing state graphs."""

from rlsim.gui.canvases.graph.canvas import GraphCanvas
from rlsim.gui.canvases.graph.palette import GraphPalette
from rlsim.gui.session.editor_spec import EditorSpec

EDITOR = EditorSpec(canvas=GraphCanvas, palette=GraphPalette, algorithms=("q-learning",))
