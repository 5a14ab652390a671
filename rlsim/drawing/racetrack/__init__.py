"""Pictures of the racetrack."""

from rlsim.drawing.racetrack.painter import RacetrackPainter

PAINTER = RacetrackPainter()
