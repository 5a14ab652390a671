"""Painting the racetrack."""

from rlsim.gui.canvases.racetrack.canvas import RacetrackCanvas, RacetrackPalette
from rlsim.gui.session.editor_spec import EditorSpec

EDITOR = EditorSpec(canvas=RacetrackCanvas, palette=RacetrackPalette, algorithms=("q-learning",))
