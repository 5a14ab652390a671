"""Gridworlds in the window."""

from rlsim.gui.canvases.editor import Editor
from rlsim.gui.canvases.grid.canvas import GridCanvas
from rlsim.gui.canvases.grid.palette import GridPalette

EDITOR = Editor(canvas=GridCanvas, palette=GridPalette, algorithms=("q-learning",))
