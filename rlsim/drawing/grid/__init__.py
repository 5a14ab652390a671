"""The painter of gridworlds."""

from rlsim.drawing.grid.painter import GridPainter

PAINTER = GridPainter()
