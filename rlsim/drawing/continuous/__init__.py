"""Drawing continuous worlds."""

from rlsim.drawing.continuous.phase_plot import PhasePlot

PAINTER = PhasePlot()
