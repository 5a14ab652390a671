"""Blackjack in the window."""

from rlsim.gui.canvases.blackjack.canvas import BlackjackCanvas
from rlsim.gui.canvases.blackjack.palette import BlackjackPalette
from rlsim.gui.session.editor_spec import EditorSpec

EDITOR = EditorSpec(canvas=BlackjackCanvas, palette=BlackjackPalette, algorithms=("mc-exploring-starts",))
