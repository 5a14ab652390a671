"""True and learned reward against KL: the exact frontier, each method's path, and the responses at the present β."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter

from rlsim.core.arrays import Floats
from rlsim.core.world_cache import world_cache
from rlsim.drawing.board import Board
from rlsim.drawing.export.figure import Figure, ensure_qapplication
from rlsim.drawing.primitives.shapes import box_at, fill_with, inset, painter_state, pen, regular_polygon
from rlsim.drawing.primitives.text import CENTRE, RIGHT
from rlsim.drawing.text.axes import LegendKey, RewardAxes, draw_keys
from rlsim.drawing.text.context import TextContext, percent, side_by_side, signed, take_right, take_top
from rlsim.drawing.theme import Theme
from rlsim.mdp.exact.frontier import Frontier, aligned, frontier, kl_and_reward, response_shares, true_rewards
from rlsim.mdp.table import MDP
from rlsim.runs.metrics import KL_PATH
from rlsim.runs.rlhf.paths import MethodPath
from rlsim.runs.view_state import HIDING_EXACT, Hideable

_LIST_WIDTH = 480  # the least width of a picture that has the list of responses
_PATH_COLOURS = 2, 3, 4, 5, 7  # of the theme's series: not the blue and the orange of the two rewards
_MAX_LISTED = 8


class _Path(NamedTuple):
    name: str
    points: MethodPath
    colour: QColor


@world_cache(maxsize=4)
def _frontier(mdp: MDP, learned: bytes | None = None) -> Frontier:
    return frontier(mdp, true_rewards(mdp) if learned is None else np.frombuffer(learned))


class FrontierPlot:
    """With no `methods`, it shows the path of the board's own run, and that run's likeliest responses."""

    def __init__(self, rect: QRectF, context: TextContext, methods: Mapping[str, MethodPath] | None = None) -> None:
        self._context, mdp, feedback, hidden = context, context.mdp, context.feedback, context.board.view.hidden
        self._shows_truth = not hidden & HIDING_EXACT
        self._exact = _frontier(mdp)
        self._rewards: Floats | None = None  # the learned ones
        if feedback and feedback.rewards.any() and Hideable.VALUES not in hidden:
            self._rewards = aligned(mdp, feedback.rewards) if context.shows_taste else feedback.rewards
        self._learned = None if self._rewards is None else _frontier(mdp, self._rewards.tobytes())
        paths = (self._own_path() if methods is None else methods) if self._shows_truth else {}
        colours = (
            context.theme.series_colour(_PATH_COLOURS[index % len(_PATH_COLOURS)]) for index in range(len(paths))
        )
        self._paths = [_Path(*each, colour) for each, colour in zip(paths.items(), colours, strict=True)]

        has_list = methods is None and rect.width() >= _LIST_WIDTH * context.unit and context.policy is not None
        self._list: QRectF | None
        self._area, self._list = side_by_side(rect, 0.6, 16 * context.unit) if has_list else (QRectF(rect), None)
        under_legend = QRectF(self._area)
        draw_keys(None, under_legend, self._keys(), context)
        lines = [(each.points.kl, each.points.reward) for each in self._paths]
        lines += [(self._exact.kl, self._exact.reward)] if self._shows_truth else []
        if learned := self._learned:
            lines += [(learned.kl, learned.reward), (learned.kl, learned.true_reward * self._shows_truth)]
        x, y = np.concatenate([np.zeros((2, 1)), *lines], axis=1)
        self._axes = RewardAxes(
            under_legend.adjusted(0, 12 * context.unit, 0, 0), context, (0, max(x.max() * 1.03, 0.1)), y
        )
        self._widest = float(x.max())

    def beta_at(self, point: QPointF) -> float | None:
        """The β whose optimum has the KL under a point."""
        if not self._area.contains(point):
            return None
        sweep = self._learned or self._exact
        return float(np.exp(np.interp(self._axes.x_at(point), sweep.kl[1:], np.log(sweep.beta[1:]))))

    def draw(self, qpainter: QPainter) -> None:
        context, axes, theme, exact = self._context, self._axes, self._context.theme, self._exact
        draw_keys(qpainter, QRectF(self._area), self._keys(), context)
        axes.draw(qpainter, "KL from the pre-trained model", "Mean reward")
        if self._shows_truth:  # beyond the frontier's end, more KL buys nothing
            axes.draw_line(qpainter, [*exact.kl, self._widest], [*exact.reward, exact.reward[-1]], theme.ink, 1.4, True)
        if learned := self._learned:
            axes.draw_line(qpainter, learned.kl, learned.reward, theme.series_colour(1), 3)
            if self._shows_truth:
                axes.draw_line(qpainter, learned.kl, learned.true_reward, theme.series_colour(0), 3)
        if context.kl:
            self._draw_beta(qpainter)
        for path in self._paths:
            axes.draw_line(qpainter, *path.points, path.colour, 2)
        for index, path in enumerate(self._paths):
            end = axes.point(path.points.kl[-1], path.points.reward[-1])
            fill_with(qpainter, path.colour, pen(theme.panel, 1.2))
            qpainter.drawPolygon(regular_polygon(end, 7 * context.unit, (4, 3, 3)[index % 3], (0, -90, 90)[index % 3]))
        if self._list and context.policy is not None:
            self._draw_list(qpainter, QRectF(self._list), context.policy)

    def _keys(self) -> list[LegendKey]:
        theme, feedback = self._context.theme, self._context.feedback
        keys = [("Best possible", theme.ink, True)] if self._shows_truth else []
        if self._learned and feedback:
            keys.append((feedback.name, theme.series_colour(1), False))
            keys += [("True reward", theme.series_colour(0), False)] if self._shows_truth else []
        return keys + [(path.name, path.colour, False) for path in self._paths]

    def _own_path(self) -> dict[str, MethodPath]:
        """An exact tuner has no path: it is on the learned reward's curve from the first."""
        context, snapshot = self._context, self._context.board.snapshot
        if not snapshot or context.policy is None or context.shown.is_exact:
            return {}
        name = str(dict(snapshot.setup.choice.parameters).get("tuner", "")).upper()
        if name == "EXACT":
            return {}
        past = (
            [each for each in snapshot.curves[KL_PATH].series if not each.faded] if KL_PATH in snapshot.curves else []
        )
        kl, reward = kl_and_reward(context.mdp, context.policy)
        path = MethodPath(np.hstack([*(each.x for each in past), kl]), np.hstack([*(each.y for each in past), reward]))
        return {name or snapshot.setup.choice.algorithm.title: path}

    def _draw_beta(self, qpainter: QPainter) -> None:
        """A line at the KL of the present β's optimum, with a dot on each of its curves."""
        context, axes, theme, unit = self._context, self._axes, self._context.theme, self._context.unit
        if self._rewards is None and not self._shows_truth:
            return
        rewards = true_rewards(context.mdp) if self._rewards is None else self._rewards
        _, kl, reward, true_reward = np.ravel(frontier(context.mdp, rewards, np.array([context.kl])))
        x, plot = axes.point(kl, 0).x(), axes.plot
        qpainter.setPen(pen(theme.muted))
        qpainter.drawLine(QLineF(x, plot.top(), x, plot.bottom()))
        centre = QPointF(min(max(x, plot.left() + 36 * unit), plot.right() - 36 * unit), plot.top() - 11 * unit)
        context.write(
            qpainter, box_at(centre, 84 * unit, 20 * unit), f"β = {context.kl:g}", theme.ink, 14, True, CENTRE
        )
        dots = [(true_reward, theme.series_colour(0) if self._learned else theme.ink)] if self._shows_truth else []
        for height, colour in [*dots, (reward, theme.series_colour(1))] if self._learned else dots:
            fill_with(qpainter, colour, pen(theme.panel, 1.5))
            qpainter.drawEllipse(axes.point(kl, height), 6 * unit, 6 * unit)

    def _draw_list(self, qpainter: QPainter, rect: QRectF, policy: Floats) -> None:
        context, theme, unit = self._context, self._context.theme, self._context.unit
        context.write(qpainter, take_top(rect, 24 * unit), "Likeliest responses", theme.ink, 15, bold=True)
        shares, rows = response_shares(context.mdp, policy), int(min(rect.height() // (46 * unit), _MAX_LISTED))
        likely = np.flatnonzero(shares > 5e-4)
        likeliest = likely[np.argsort(-shares[likely], kind="stable")[:rows]].tolist()
        size = context.fitting_size(likeliest, rect.width(), 16)
        for response in likeliest:
            take_top(rect, 4 * unit)
            context.draw_response(qpainter, take_top(rect, 24 * unit), response, size)
            line = take_top(rect, 18 * unit)
            scores = [("true", true_rewards(context.mdp), 0)] if context.shows_taste else []
            for name, rewards, series in scores + ([] if self._rewards is None else [("learned", self._rewards, 1)]):
                cell, text = take_right(line, 0.37 * rect.width()), f"{name} {signed(rewards[response])}"
                context.write(qpainter, cell, text, theme.series_colour(series), 13, True, RIGHT)
            context.write(qpainter, line.adjusted(0.25 * size, 0, 0, 0), percent(shares[response]), theme.muted)


def frontier_figure(board: Board, methods: Mapping[str, MethodPath]) -> Figure:
    def paint(qpainter: QPainter, rect: QRectF, theme: Theme) -> None:
        with painter_state(qpainter):
            FrontierPlot(inset(rect, 12), TextContext(board, theme), methods).draw(qpainter)

    ensure_qapplication()
    return Figure(QSizeF(800, 500), paint, board.subject.name)
