"""A bandit laid on the page, and what may be shown of it.

Each arm has a column: its machine, a plot of its rewards, and its part of the table of rewards seen.
"""

from dataclasses import replace
from functools import cached_property
from typing import cast

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from rlsim.algorithms.engine.beliefs import Beliefs
from rlsim.core.arrays import Floats, Ints
from rlsim.core.explanation import TableEntry
from rlsim.drawing.board import Board
from rlsim.drawing.primitives.axis_ticks import AXIS_WIDTH, ValueAxis
from rlsim.drawing.primitives.margins import content_rect
from rlsim.drawing.theme import Theme
from rlsim.drawing.visibility import VisibleData, visible_data
from rlsim.runs.view_state import BoardLayer, Hideable, ViewState
from rlsim.worlds.bandit import Bandit
from rlsim.worlds.bandit.model import BANDIT_STATE, RandomMeanNormal
from rlsim.worlds.rewards import Normal, Reward, branches, reward_mean

REACH = 0.34  # how far across its column a probability of 1 goes
BELL_REACH = 0.28  # and the peak of a normal distribution
TAILS = 3  # standard deviations of a normal reward that are drawn
ROOMY = 36  # the narrowest column with words in it
_WIDEST = 230
_LEAST_LINES = 11  # of text; a shorter board has no room for the plot and the table
_LINES_FOR_BOTH = 16  # on a shorter one, the table gives its room to the true distributions
_LINES_WITH_BELIEFS = 24  # the same, for posteriors and bonuses

# The true means are the model, the values and the exact answer all in one, so hiding any of those hides them.
HIDING_TRUTH = frozenset(Hideable) - {Hideable.ARROWS}


def truth_is_shown(view: ViewState) -> bool:
    return BANDIT_STATE in view.revealed or not view.hidden & HIDING_TRUTH


def true_rewards(board: Board) -> list[Reward]:
    """Each arm's reward, with the mean that this run drew, or that it has drifted to."""
    bandit, table = cast(Bandit, board.subject), board.mdp.table if board.mdp else None
    if table and bandit.drift:
        return [
            Normal(mean=mean, sd=sd) if sd else mean
            for mean, sd in zip(table.reward.tolist(), table.spread.tolist(), strict=True)
        ]
    return [
        Normal(mean=table.reward[table.first_outcome[pair]], sd=arm.reward.sd)
        if table and isinstance(arm.reward, RandomMeanNormal)
        else arm.nominal_reward
        for pair, arm in enumerate(bandit.arms)
    ]


def _visible_beliefs(board: Board) -> Beliefs | None:
    """Without what the last pull did, if that is not being explained, and as before it, if it is held back."""
    snapshot, view = board.snapshot, board.view
    beliefs = snapshot.tables.beliefs if board.mdp and snapshot and snapshot.tables else None
    if not (snapshot and beliefs) or (Hideable.VALUES in view.hidden and BANDIT_STATE not in view.revealed):
        return None
    if board.still or not (snapshot.explanation and snapshot.moves):
        return replace(beliefs, before=(), draws=())
    return replace(beliefs, posteriors=beliefs.before, before=()) if board.predicting else beliefs


class BanditLayout:
    def __init__(self, rect: QRectF, board: Board, theme: Theme) -> None:
        self.rect, self.board, self.theme = rect, board, theme
        self.arms = cast(Bandit, board.subject).arms
        self.moves = board.snapshot.moves if board.snapshot else ()
        self.truth = true_rewards(board) if truth_is_shown(board.view) else None
        self.means = [reward_mean(reward) for reward in self.truth or ()]
        self.shown = visible_data(board) if board.mdp else None
        self.numbers = self._per_arm(self.shown.q if self.shown else None)  # what the layer puts on each machine
        # The plot has the learner's own numbers, whichever layer is on the machines.
        on_q_layer = replace(board, view=board.view.changed(layer=BoardLayer.Q))
        learned = VisibleData(on_q_layer, board.mdp) if board.mdp else None
        self.estimates = self._per_arm(learned.q if learned and not learned.is_exact else None)
        self.uncertainty = self._per_arm(learned.uncertainty if learned else None)

        self.beliefs = _visible_beliefs(board)

        unit, count = theme.scale, max(len(self.arms), 1)
        area = content_rect(rect, theme).adjusted(AXIS_WIDTH * unit, 0, 0, 0)
        self.width = max(min(area.width() / count, _WIDEST * unit), 0.1)
        self.roomy = self.width >= ROOMY * unit
        self.levers = self.width >= 1.7 * ROOMY * unit
        self.line = 21 * unit
        left, across = area.center().x() - count * self.width / 2, count * self.width
        self.short = area.height() < _LEAST_LINES * self.line
        room = max(area.height() - 3.2 * self.line, 26 * unit) if self.short else 0.19 * area.height()
        tall = min(0.95 * self.width, room, 130 * unit) if self.roomy else 26 * unit
        self.machines = QRectF(left, area.top() + self.line, across, tall)
        least = _LINES_WITH_BELIEFS if self.beliefs else _LINES_FOR_BOTH if self.truth else 0
        crowded = area.height() < least * self.line
        share = 0.2 if self.truth or self.beliefs else 0.25
        self.table_rows = 0 if self.short or crowded else min(max(int(share * area.height() / self.line), 2), 10)
        rows = self.table_rows * self.line
        self.table = QRectF(left, area.bottom() - rows, across, rows)
        top = self.machines.bottom() + (3.4 if self.truth and self.beliefs and self.levers else 2.5) * self.line
        self.plot = QRectF(left, top, across, max(self.table.top() - (2.4 if rows else 1.4) * self.line - top, 1))

    def column(self, arm: int, band: QRectF) -> QRectF:
        return QRectF(band.left() + arm * self.width, band.top(), self.width, band.height())

    def arm_x(self, arm: int) -> float:
        """The x that has the rewards seen on its left, and the true distribution on its right."""
        return self.plot.left() + (arm + 0.5) * self.width

    def place_of(self, entry: TableEntry) -> QRectF:
        return self.machines if entry.pair is None else self.machine_rect(entry.pair)

    def machine_rect(self, arm: int) -> QRectF:
        """The body of an arm's machine."""
        column = self.column(arm, self.machines)
        width = min(0.74 * self.width, 1.2 * column.height()) if self.levers else 0.9 * self.width
        return QRectF(column.center().x() - width / 2, column.top(), width, column.height())

    def arm_at(self, point: QPointF) -> int | None:
        arm = int((point.x() - self.plot.left()) // self.width)
        return arm if 0 <= arm < len(self.arms) and self.rect.top() <= point.y() <= self.table.bottom() else None

    @cached_property
    def pulls(self) -> Ints | None:
        """None where the method does not count them, and more were made than are remembered."""
        snapshot = self.board.snapshot
        if snapshot is None or snapshot.counts.steps == len(self.moves):
            return np.bincount([move.pair for move in self.moves], minlength=len(self.arms))
        return snapshot.tables.pair_visits if snapshot.tables else None

    @property
    def bounds(self) -> Floats:
        """Each estimate plus its bonus. That of an arm never pulled is infinite."""
        bonuses = np.array(self.beliefs.bonuses if self.beliefs else ())
        return np.where(np.isinf(bonuses), bonuses, self.estimates + bonuses) if len(bonuses) else bonuses

    @cached_property
    def axis(self) -> ValueAxis:
        """It spans only what is drawn, so that it gives nothing hidden away. A drag holds it still by the camera."""
        camera = self.board.view.camera
        if camera.get("low", 0) < camera.get("high", 0):
            return ValueAxis(self.plot, camera["low"], camera["high"])
        if self.truth is None:
            spanned = [move.reward for move in self.moves]
        else:
            outcomes = [branch for reward in self.truth for branch in branches(reward)]
            spanned = [each.mean + side * TAILS * each.spread for each in outcomes for side in (-1, 1)]
        if (beliefs := self.beliefs) and beliefs.posteriors:  # they are of means, which stray less than rewards do
            ends = [end for each in beliefs.posteriors + beliefs.before for end in each.span]
            return ValueAxis.covering(self.plot, [*ends, *beliefs.draws, *(spanned if self.truth else ())])
        return ValueAxis.covering(self.plot, np.r_[spanned, self.estimates, self.bounds])

    def _per_arm(self, numbers: Floats | None) -> Floats:
        return np.full(len(self.arms), np.nan) if numbers is None else numbers
