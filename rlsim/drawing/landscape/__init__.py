"""Loss landscapes and the races on them."""

from rlsim.drawing.landscape.painter import PAINTER

__all__ = ["PAINTER"]
