"""Pictures of text worlds."""

from rlsim.drawing.text.painter import TextPainter

PAINTER = TextPainter()
