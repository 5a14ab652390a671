"""The canvas of a world that has coordinates, or that a function describes."""

from rlsim.gui.canvases.coordinates.canvas import CoordinatesCanvas
from rlsim.gui.canvases.coordinates.palette import CoordinatesPalette
from rlsim.gui.session.editor_spec import EditorSpec

EDITOR = EditorSpec(canvas=CoordinatesCanvas, palette=CoordinatesPalette, algorithms=("q-learning",))
