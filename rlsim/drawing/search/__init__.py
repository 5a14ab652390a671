"""What goes on inside a planner, drawn beside its world: a priority queue, or a search tree."""

from rlsim.drawing.search.painter import SearchPainter

PAINTER = SearchPainter()
