"""Episodes of the policy that a board shows, sampled afresh and drawn as lines."""

import math
from collections.abc import Sequence
from random import Random

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from rlsim.core.arrays import Floats
from rlsim.core.world_cache import world_cache
from rlsim.drawing.board import Board
from rlsim.drawing.primitives.shapes import fill_with, painter_state, pen, polygon_of, stroke_with
from rlsim.drawing.theme import Theme, faded
from rlsim.drawing.visibility import VisibleData, visible_data
from rlsim.mdp.table import MDP
from rlsim.runs.view_state import Hideable

_MAX_STEPS = 2_000
_MAX_DOTS = 60


def sampled_trajectories(board: Board, count: int) -> list[list[int]]:
    """The states of `count` episodes. One stops early where no action is shown, or once it is too long to follow."""
    if board.mdp is None or not count or Hideable.MODEL in board.view.hidden:
        return []
    return [each for each in _sampled(visible_data(board), board.mdp, count) if len(each) > 1]


@world_cache(maxsize=1)
def _sampled(shown: VisibleData, mdp: MDP, count: int) -> list[list[int]]:
    """The starts are spread evenly, and each episode has a fixed seed, so a line moves only when the policy does."""
    starts = np.searchsorted(mdp.start.cumsum(), (np.arange(count) + 0.5) / count).tolist()
    return [_episode(mdp, shown.arrows, start, Random(seed)) for seed, start in enumerate(starts)]


def _episode(mdp: MDP, weights: Floats, start: int, random: Random) -> list[int]:
    states, table = [start], mdp.table
    for _ in range(min(20 + 2 * math.isqrt(mdp.state_count), _MAX_STEPS)):
        pairs = mdp.pairs(states[-1])
        if not any(shares := weights[pairs.start : pairs.stop].tolist()):
            break
        outcomes = mdp.outcomes(random.choices(pairs, shares)[0])
        [outcome] = random.choices(outcomes, table.probability[outcomes.start : outcomes.stop].tolist())
        states.append(int(table.next_state[outcome]))
        if table.ends[outcome]:
            break
    return states


def draw_trajectories(qpainter: QPainter, episodes: Sequence[Sequence[Floats]], cell: float, theme: Theme) -> None:
    """Each episode is one or more stretches of points on the screen. A cross marks where a stretch broke off."""
    width = min(max(0.06 * cell, 1.8), 4)
    with painter_state(qpainter):
        for number, stretches in enumerate(episodes):
            colour, turn = theme.series_colour((0, 3, 2, 4, 5, 6)[number % 6]), 2 * math.pi * number / len(episodes)
            aside = 0.2 * cell * np.array([math.cos(turn + 0.6), math.sin(turn + 0.6)]) * (len(episodes) > 1)
            for stretch in stretches:
                line = polygon_of(stretch + aside)
                if len(stretch) <= _MAX_DOTS:
                    stroke_with(qpainter, faded(theme.panel, 0.7), width + 2)
                    qpainter.drawPolyline(line)
                stroke_with(qpainter, colour, width)
                qpainter.drawLines([point for at in range(1, line.size()) for point in (line.at(at - 1), line.at(at))])
                if stretch is not stretches[-1]:
                    for arm in QPointF(2.5, 2.5) * width, QPointF(2.5, -2.5) * width:
                        qpainter.drawLine(line.last() - arm, line.last() + arm)
                fill_with(qpainter, colour, pen(theme.panel, 0.8))
                for point in line.toList() if len(stretch) <= _MAX_DOTS else []:
                    qpainter.drawEllipse(point, 1.4 * width, 1.4 * width)
