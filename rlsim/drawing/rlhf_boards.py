"""RLHF's pictures, as boards that each kind's own painter draws: a clip at one moment, and a reward."""

from dataclasses import replace

import numpy as np

from rlsim.algorithms.rlhf.segments import pairs_taken
from rlsim.core.arrays import Floats, Ints
from rlsim.core.phrases import count_phrase
from rlsim.core.progress import RunCounts, StopReason
from rlsim.drawing.board import Board
from rlsim.mdp.table import MDP
from rlsim.runs.rlhf.snapshot import RLHFSnapshot
from rlsim.runs.snapshot import AgentMove, LearnedTables, Snapshot
from rlsim.runs.view_state import BoardLayer, Hideable, ViewState

SEGMENT_CAPTIONS, REWARD_CAPTIONS = ("Left", "Right"), ("Learned reward", "Hidden true reward")


def feedback_of(board: Board) -> RLHFSnapshot | None:
    return board.snapshot.extra if board.snapshot and isinstance(board.snapshot.extra, RLHFSnapshot) else None


def segment_board(feedback: RLHFSnapshot, outcomes: Ints, time: float, view: ViewState) -> Board:
    """`time` counts moves. Arrows show all of the clip's actions, and no value gives a hint of which is better."""
    mdp = feedback.setup.problem.mdp
    table, pairs = mdp.table, pairs_taken(mdp, outcomes)
    begun = min(int(time) + 1, len(outcomes))
    results = table.reward[outcomes], table.next_state[outcomes], table.ends[outcomes]
    columns = mdp.state_of[pairs], pairs, outcomes, *results
    moves = tuple(AgentMove(step, 0, *(column[step].item() for column in columns), False) for step in range(begun))  # type: ignore[call-arg]
    arrows = np.isin(np.arange(mdp.pair_count), pairs).astype(float)
    title = f"{count_phrase(len(outcomes), 'move')}, {'to the end' if table.ends[outcomes[-1]] else 'unfinished'}"
    board = _board(feedback, np.zeros(mdp.state_count), None, arrows, title, moves)
    return replace(board, view=_hiding(board, view, Hideable.VALUES, Hideable.MEANS), motion=min(time - begun + 1, 1.0))


def learned_reward_board(feedback: RLHFSnapshot, view: ViewState) -> Board:
    solution = feedback.fitted.plan.solution
    arrows = solution.policy * (feedback.fitted.used > 0)
    board = _reward_board(feedback, feedback.fitted.rewards, arrows, "With the policy that it leads to")
    return replace(board, view=_hiding(board, view, Hideable.MEANS))


def true_reward_board(feedback: RLHFSnapshot, best: Floats | None) -> Board:
    mdp = feedback.setup.problem.mdp
    arrows = np.zeros(mdp.pair_count) if best is None else best
    return _reward_board(feedback, mdp.table.reward, arrows, "With an optimal policy")


def _hiding(board: Board, view: ViewState, *more: Hideable) -> ViewState:
    """The board's own layer, which keeps the more of the window's `view` and some more."""
    return board.view.changed(hidden=view.hidden | set(more), revealed=view.revealed)


def _reward_board(feedback: RLHFSnapshot, rewards: Floats, arrows: Floats, title: str) -> Board:
    """A reward of places has a number on each state, and one of moves has its mean on each action."""
    mdp, places = feedback.setup.problem.mdp, feedback.fitted.places
    if places is not None:
        return _board(feedback, _mean_by(mdp, places, rewards, mdp.state_count), None, arrows, title)
    by_pair = _mean_by(mdp, pairs_taken(mdp, np.arange(len(rewards))), rewards, mdp.pair_count)
    board = _board(feedback, mdp.per_state(np.maximum, by_pair), by_pair, arrows, title)
    return replace(board, view=ViewState(layer=BoardLayer.Q))


def _mean_by(mdp: MDP, groups: Ints, rewards: Floats, count: int) -> Floats:
    weights = np.bincount(groups, mdp.table.probability, count)
    totals = np.bincount(groups, mdp.table.probability * rewards, count)
    return np.asarray(np.divide(totals, weights, out=np.full(count, np.nan), where=weights > 0))


def _board(
    feedback: RLHFSnapshot,
    values: Floats,
    q: Floats | None,
    arrows: Floats,
    title: str,
    moves: tuple[AgentMove, ...] = (),
) -> Board:
    setup, mdp = feedback.setup, feedback.setup.problem.mdp
    tables = LearnedTables(values, np.ones(mdp.state_count, bool), np.zeros(mdp.state_count, int), arrows, arrows, q)
    agent = moves[-1].next_state if moves and not moves[-1].terminated else None
    snapshot = Snapshot(setup, RunCounts(1, len(moves)), StopReason.REACHED, tables=tables, moves=moves, agent=agent)
    return Board(setup.subject, mdp, snapshot=snapshot, title=title)
