"""Blackjack: the table with its cards, the strategy charts, and the values as heat maps or surfaces."""

from rlsim.drawing.blackjack.painter import BlackjackPainter

PAINTER = BlackjackPainter()
