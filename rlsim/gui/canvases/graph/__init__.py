"""Drawing and editing state graphs."""

from rlsim.gui.canvases.editor import Editor
from rlsim.gui.canvases.graph.canvas import GraphCanvas
from rlsim.gui.canvases.graph.palette import GraphPalette

EDITOR = Editor(canvas=GraphCanvas, palette=GraphPalette, algorithms=("q-learning",))
