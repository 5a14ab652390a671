"""Loss landscapes and the races on them."""

from rlsim.drawing.landscape.painter import LandscapePainter

PAINTER = LandscapePainter()
