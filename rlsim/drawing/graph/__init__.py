"""Pictures of state graphs."""

from rlsim.drawing.graph.painter import GraphPainter

PAINTER = GraphPainter()
