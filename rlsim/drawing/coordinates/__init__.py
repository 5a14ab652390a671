"""Pictures of worlds whose states have coordinates, and of any other world that a function describes."""

from rlsim.drawing.coordinates.painter import CoordinatesPainter

PAINTER = CoordinatesPainter()
