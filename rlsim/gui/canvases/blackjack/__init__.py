"""Blackjack in the window."""

from rlsim.gui.canvases.blackjack.canvas import BlackjackCanvas
from rlsim.gui.canvases.blackjack.palette import BlackjackPalette
from rlsim.gui.canvases.editor import Editor

EDITOR = Editor(canvas=BlackjackCanvas, palette=BlackjackPalette, algorithms=("mc-exploring-starts",))
