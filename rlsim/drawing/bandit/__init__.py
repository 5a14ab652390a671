"""Pictures of bandits."""

from rlsim.drawing.bandit.painter import BanditPainter

PAINTER = BanditPainter()
