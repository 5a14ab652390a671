"""What a board may show. Layer, hiding, reveals and "predict first" are settled here, so no painter can leak."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Flags, Floats
from rlsim.core.explanation import TableEntry, TermRole, format_number
from rlsim.core.phrases import count_phrase
from rlsim.drawing.board import Board
from rlsim.drawing.colour_scale import ColourScale, max_finite_abs
from rlsim.drawing.horizon import within_horizon
from rlsim.mdp.exact.differential import differential_solution
from rlsim.mdp.policies import greedy_actions, painted_policy
from rlsim.mdp.solution import Solution
from rlsim.mdp.table import MDP
from rlsim.runs.snapshot import LearnedTables
from rlsim.runs.view_state import HIDING_EXACT, BoardLayer, Hideable, SweepBeside
from rlsim.worlds.world import policy_of


class Highlight(NamedTuple):
    entry: TableEntry
    role: TermRole


class VisibleData:
    """The arrays to draw, each worked out when first asked for. NaN is unknown or hidden. Never write to them."""

    def __init__(self, board: Board, mdp: MDP) -> None:
        self._board, self._mdp = board, mdp
        self.layer = board.view.layer
        snapshot = board.snapshot
        given = snapshot and (snapshot.setup.options.values or snapshot.setup.options.q or not board.view.answer_first)
        self._tables = snapshot.tables if snapshot and (snapshot.counts.ticks > 0 or given) else None
        self._explanation = board.explanation
        self.has_tables = self._tables is not None  # learned ones, or a starting table
        before_any_run = self._tables is None and self.layer in (BoardLayer.VALUES, BoardLayer.Q)
        self.is_exact = before_any_run or self.layer in (BoardLayer.EXACT, BoardLayer.POLICY)
        self._learned = None if self.is_exact else self._tables
        self._needs_exact = self.is_exact or self.layer is BoardLayer.ERROR
        self._predicts = snapshot is not None and snapshot.setup.choice.algorithm.predicts
        self._is_soft = snapshot is not None and snapshot.setup.kl > 0  # its exact answer is that of reward − β·KL
        self._evaluates_policy = bool((self._predicts or self._is_soft) and snapshot and snapshot.reference)
        self._reference = snapshot.reference if snapshot and self._evaluates_policy else board.exact
        differential = self._differential_reference()
        self.is_differential = differential is not None  # the values shown are relative to the average reward
        self._reference = differential or self._reference
        if self.layer is BoardLayer.POLICY:
            self._reference = board.painted
        follows = self._evaluates_policy or self.layer is BoardLayer.POLICY
        if self.is_exact and (self._reference or not follows):
            followed = self._reference if follows else None
            self._reference = within_horizon(mdp, followed, board.view.steps_left) or self._reference
        # The exact values on the board, if they are for a finite horizon.
        self.within_horizon = self._reference if self._reference and self._reference.steps_left is not None else None

    @cached_property
    def title(self) -> str:
        """What the numbers are, to be written over them."""
        if self._board.title:
            return self._board.title
        hidden = self._board.view.hidden
        letter = "Q" if self.layer is BoardLayer.Q else "V"
        symbol = (f"soft {letter}*" if self._is_soft else f"{letter}π") if self._evaluates_policy else f"{letter}*"
        steps = self.within_horizon.steps_left if self.within_horizon else None
        horizon = "" if steps is None else f" with {count_phrase(steps, 'step')} left"
        if self.layer is BoardLayer.POLICY:
            return f"Painted policy and its exact values{horizon}" if self._reference else "Painted policy"
        if self.layer is BoardLayer.VISITS:
            return "Updates so far" if self._tables else "No updates yet"
        if self._needs_exact and hidden & HIDING_EXACT:
            return "The exact answer is hidden"
        if Hideable.VALUES in hidden:
            return "Values are hidden"
        if self.is_differential and self._reference and (self._tables or self.is_exact):
            return self._differential_title(self._reference)
        if self.layer is BoardLayer.ERROR:
            return f"Learned value minus the exact {symbol}" if self._tables else "Nothing is learned yet"
        if self.is_exact:
            return f"Exact answer {symbol}{horizon}" if self._reference else "No exact answer to show"
        if self._tables and self._tables.title and self.layer is BoardLayer.VALUES:
            return self._tables.title
        stage = "Learned" if self._board.snapshot and self._board.snapshot.counts.ticks else "Starting"
        if self.layer is BoardLayer.Q:
            return f"{stage} Q" if self.q is not None else f"{stage} V (this method keeps no Q)"
        return f"{stage} V"

    @cached_property
    def values(self) -> Floats:
        """Per state: the layer's number, which is a value, a count or an error."""
        if self.layer is BoardLayer.VISITS:
            return self._tables.visits.astype(float) if self._tables else np.zeros(self._mdp.state_count)
        exact = self._reference.values if self._reference else None
        values = self._layered(self._learned_values(self._learned) if self._learned else None, exact)
        if values is None:
            return np.full(self._mdp.state_count, np.nan)
        return _blanked(values, self._concealed(Hideable.VALUES, self._needs_exact), np.nan)

    @cached_property
    def target(self) -> Floats | None:
        """Per state: the exact value that the learned one should tend to, where both may be shown together."""
        is_wanted = self._learned and self.layer in (BoardLayer.VALUES, BoardLayer.Q) and not self._board.view.hidden
        return self._reference.values if is_wanted and self._reference else None

    @cached_property
    def has_values(self) -> bool:
        return not np.isnan(self.values[self._mdp.live]).all()

    @cached_property
    def has_unknowns(self) -> bool:
        """Whether some value is missing because it has not been learned yet."""
        return self._learned is not None and self.layer is not BoardLayer.VISITS and not self._learned.known.all()

    @cached_property
    def has_unpainted(self) -> bool:
        """Whether it shows a painted policy that leaves some state's action open."""
        return (
            self.layer is BoardLayer.POLICY and not painted_policy(self._mdp, policy_of(self._board.subject))[1].all()
        )

    @cached_property
    def infinities(self) -> list[float]:
        """Those of ∞ and −∞ that are among the values."""
        infinite = self.values[np.isinf(self.values)] if self.is_exact else np.empty(0)
        return [float(value) for value in np.unique(infinite)]

    @cached_property
    def q(self) -> Floats | None:
        """Per pair: the same, or None where there is nothing per pair."""
        if self.layer is BoardLayer.VISITS:
            visits = self._tables.pair_visits if self._tables else None
            return None if visits is None else visits.astype(float)
        q = self._layered(self._learned_q, self._reference.q if self._reference else None)
        return None if q is None else _blanked(q, self._pairs_concealed(Hideable.VALUES, self._needs_exact), np.nan)

    @cached_property
    def uncertainty(self) -> Floats | None:
        """Per pair: that of the learned q."""
        if self._learned is None or self._learned.uncertainty is None:
            return None
        return _blanked(self._learned.uncertainty, self._pairs_concealed(Hideable.VALUES, False), np.nan)

    @cached_property
    def arrows(self) -> Floats:
        """Per pair: 1 for each tied best action, a probability for a random policy's, and 0 for no arrow."""
        mdp = self._mdp
        if self.layer is BoardLayer.POLICY:
            policy, given = painted_policy(mdp, policy_of(self._board.subject))
            return np.asarray(policy * given[mdp.state_of])
        arrows = np.zeros(mdp.pair_count)
        sweep = self._board.sweep if self._board.view.sweep_beside is SweepBeside.GREEDY else None
        if self._learned and sweep and self.layer is BoardLayer.VALUES and not sweep.planner.takes_policy:
            return arrows  # its own arrows are a sweep behind those of the greedy policy beside it
        if self._learned:
            arrows = self._learned.arrows * (self._learned.known | self._predicts)[mdp.state_of]
            if self.pending and not self._predicts:
                arrows[mdp.pairs(self.pending.state)] = 0
        elif self.is_exact and self._reference:
            arrows = self._reference.policy if self._evaluates_policy else self._reference.best.astype(float)
        return _blanked(arrows, self._pairs_concealed(Hideable.ARROWS, self.is_exact), 0.0)

    @cached_property
    def losses(self) -> Floats | None:
        """Per pair, on the error layer: what a wrong arrow costs against the best action, and 0 for the rest."""
        exact, mdp = self._board.exact, self._mdp
        if self.layer is not BoardLayer.ERROR or exact is None or self._predicts:
            return None
        wrong = greedy_actions(mdp, self.arrows) & (self.arrows > 0) & ~exact.best
        losses = np.where(wrong, exact.losses(mdp), 0.0)
        return _blanked(losses, self._pairs_concealed(Hideable.VALUES, True), 0.0)

    @cached_property
    def traces(self) -> Floats | None:
        """Per state: its eligibility."""
        return self._learned.traces if self._learned else None

    @cached_property
    def scale(self) -> ColourScale:
        if limit := self._board.colour_limit:
            drawn = self.q if self.layer is BoardLayer.Q and self.q is not None else self.values
            return ColourScale(limit, self.layer is BoardLayer.VISITS, max_finite_abs(drawn) > limit * 1.001)
        if self.layer is BoardLayer.VISITS:
            return ColourScale.covering(self.values, counts=True)
        spanned = [self.values]
        if self._learned and self._reference and self.layer is not BoardLayer.ERROR and not self._board.view.hidden:
            # Include the exact values so that the scale holds still, unless that would leave every colour pale.
            exact = self._reference.values
            if max_finite_abs(exact) <= 30 * max(max_finite_abs(self.values), 1):
                spanned.append(exact)
        if (self.layer is not BoardLayer.Q and self._mdp.state_count > 1) or self.q is None:
            return ColourScale.covering(*spanned)
        # One ruinous action, such as stepping off the cliff, must not wash out all the others.
        usual = _blanked(self.q, np.abs(self.q) > 2 * max(map(max_finite_abs, spanned)), 0.0)
        scale = ColourScale.covering(*spanned, usual if self._mdp.state_count > 1 and usual.any() else self.q)
        return replace(scale, clipped=max_finite_abs(self.q) > scale.limit * 1.001)

    @cached_property
    def model(self) -> Flags:
        """Per state: whether its rewards and transitions may be drawn. A hidden model shows only what was visited."""
        concealed, snapshot = self._concealed(Hideable.MODEL, False), self._board.snapshot
        if concealed is None:
            return np.ones(self._mdp.state_count, bool)
        seen = ~concealed
        if snapshot:
            seen[[state for move in snapshot.moves for state in (move.state, move.next_state)]] = True
            seen[[] if snapshot.agent is None else [snapshot.agent]] = True
        if self._tables:
            seen |= self._tables.visits > 0
        if self._tables and self._tables.pair_visits is not None:  # a certain move that was tried did arrive
            table = self._mdp.table
            first = table.first_outcome[:-1][self._tables.pair_visits > 0]
            seen[table.next_state[first[table.probability[first] == 1]]] = True
        return seen

    @cached_property
    def highlights(self) -> tuple[Highlight, ...]:
        """The entries in the formula, with the updated one last so that it is drawn on top."""
        if self._explanation is None or self._learned is None or self._board.still:
            return ()
        sources = [Highlight(entry, TermRole.SOURCE) for entry in self._explanation.sources]
        if (sweep := self._board.sweep) and self._explanation.updated:
            # A cell is outlined only on a board that shows the number that the backup read from it.
            elsewhere = sweep.read_from_previous(self._explanation.updated.state)
            if self._board.view.sweep_beside is not SweepBeside.PREVIOUS:
                elsewhere &= sweep.plan.previous != sweep.plan.values
            sources = [each for each in sources if not elsewhere[each.entry.state]]
        if Hideable.ARROWS in self._board.view.hidden:  # the source of a maximum is the best action
            sources = [Highlight(TableEntry(entry.state), role) for entry, role in sources]
        updated = self._explanation.updated
        return (*sources, Highlight(updated, TermRole.UPDATED)) if updated else tuple(sources)

    @property
    def marked(self) -> tuple[TableEntry, ...]:
        """Others that the explanation points out: first visits, a sampled batch."""
        return self._explanation.marked if self._explanation and self._learned and not self._board.still else ()

    @property
    def pending(self) -> TableEntry | None:
        """The entry whose update is held back. It shows what it held before."""
        return self._explanation.updated if self._explanation and self._board.predicting else None

    def fits(self, board: Board) -> bool:
        """Whether `board` shows the same, apart from camera, selection and animation."""
        if (mine := self._board) is board:
            return True
        parts = "subject", "mdp", "exact", "snapshot", "painted", "predicting", "title", "colour_limit", "still"
        keys = "layer", "hidden", "revealed", "answer_first", "sweep_beside", "steps_left"
        same_view = all(getattr(mine.view, key) == getattr(board.view, key) for key in keys)
        same_view &= board.sweep is None or mine.selected == board.selected
        return same_view and all(getattr(mine, part) is getattr(board, part) for part in parts)

    def _differential_reference(self) -> Solution | None:
        """Where totals are infinite, unless the run estimates those. Learned ones are right only up to a constant."""
        board, tables = self._board, self._learned
        if board.exact is None or self.layer is BoardLayer.POLICY or board.view.steps_left is not None:
            return None
        if board.snapshot and not board.snapshot.setup.choice.algorithm.differential:
            return None
        exact = differential_solution(self._mdp, board.exact)
        if exact is None or tables is None or not tables.visits.any():
            return exact
        shift = np.average(tables.values - exact.values, weights=tables.visits)
        return replace(exact, values=exact.values + shift, q=exact.q + shift)

    def _differential_title(self, exact: Solution) -> str:
        if self.layer is BoardLayer.ERROR:
            return "Learned differential value minus the exact one, less their mean difference"
        if not self.is_exact or exact.average_rewards is None:
            return "Learned differential values"
        return (
            f"Exact differential values, for the best average reward of {format_number(exact.average_rewards.max(), 4)}"
        )

    @property
    def _before(self) -> float:
        return np.nan if self._explanation is None or self._explanation.before is None else self._explanation.before

    @cached_property
    def _learned_q(self) -> Floats | None:
        tables, pending = self._learned, self.pending
        if tables is None or tables.q is None:
            return None
        q = tables.q.copy() if tables.pair_known is None else np.where(tables.pair_known, tables.q, np.nan)
        if pending and pending.pair is None:  # the new value is the best of them
            q[self._mdp.pairs(pending.state)] = np.nan
        elif pending:
            q[pending.pair] = self._before
        return q

    def _learned_values(self, tables: LearnedTables) -> Floats:
        values, pending = np.where(tables.known, tables.values, np.nan), self.pending
        if pending and pending.pair is not None and tables.q is not None:
            others = [tables.q[pair] for pair in self._mdp.pairs(pending.state) if pair != pending.pair]
            values[pending.state] = np.max([self._before, *others])
        elif pending:
            values[pending.state] = self._before
        return values

    def _layered(self, learned: Floats | None, exact: Floats | None) -> Floats | None:
        if self.layer is not BoardLayer.ERROR:
            return exact if self.is_exact else learned
        if learned is None or exact is None:
            return None
        return np.subtract(learned, exact, out=np.zeros(len(exact)), where=learned != exact)

    def _concealed(self, hideable: Hideable, exact: bool) -> Flags | None:
        """Per state: whether something that is `hideable`, and may come from the `exact` answer, is hidden there."""
        view = self._board.view
        if hideable not in view.hidden and not (exact and view.hidden & HIDING_EXACT):
            return None
        concealed = np.ones(self._mdp.state_count, bool)
        concealed[[state for state in map(self._mdp.states.find, view.revealed) if state is not None]] = False
        return concealed

    def _pairs_concealed(self, hideable: Hideable, exact: bool) -> Flags | None:
        concealed = self._concealed(hideable, exact)
        return None if concealed is None else concealed[self._mdp.state_of]


def _blanked(numbers: Floats, where: Flags | None, blank: float) -> Floats:
    return numbers if where is None else np.where(where, blank, numbers)


_latest: list[VisibleData] = []  # only one is kept, because it holds on to a table that may be huge


def visible_data(board: Board) -> VisibleData:
    """What a board that has a table may show. Panning and animating reuse the last answer."""
    if board.mdp is None:
        raise ValueError("a board without a table has no values to show")
    found = next((each for each in _latest if each.fits(board)), None) or VisibleData(board, board.mdp)
    _latest[:] = [found]
    return found


def clear_visible_cache() -> None:
    """Let go of the last board's table."""
    _latest.clear()


def entries_above(numbers: Floats | None, least: float) -> list[tuple[int, float]]:
    return [] if numbers is None else [(index, each) for index, each in enumerate(numbers.tolist()) if each > least]
