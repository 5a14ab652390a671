"""Gridworlds in the window."""

from rlsim.gui.canvases.grid.canvas import GridCanvas
from rlsim.gui.canvases.grid.palette import GridPalette
from rlsim.gui.session.editor_spec import EditorSpec

EDITOR = EditorSpec(canvas=GridCanvas, palette=GridPalette, algorithms=("q-learning",))
