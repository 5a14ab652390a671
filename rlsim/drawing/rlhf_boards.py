"""RLHF's pictures, as boards that each kind's own painter draws: a trajectory at one moment, and a reward."""

from dataclasses import replace

import numpy as np

from rlsim.algorithms.rlhf.segments import pairs_taken
from rlsim.core.arrays import Floats, Ints
from rlsim.core.explanation import TableEntry
from rlsim.core.phrases import count_phrase
from rlsim.core.progress import RunCounts, StopReason
from rlsim.core.subject import Capability
from rlsim.drawing.board import Board, BoardMark, MarkTone
from rlsim.drawing.colour_scale import ColourScale
from rlsim.mdp.table import MDP
from rlsim.runs.rlhf.snapshot import Feedback, RLHFSnapshot
from rlsim.runs.snapshot import AgentMove, LearnedTables, Snapshot
from rlsim.runs.view_state import BoardLayer, Hideable, ViewState

SEGMENT_CAPTIONS, RESPONSE_CAPTIONS = ("Left trajectory", "Right trajectory"), ("Left response", "Right response")
REWARD_CAPTIONS = "Reward model", "True reward"

_FOLLOWED_STEPS = 200
_LINGERING = 0.1  # the share of its later steps that an agent must spend in a state for that to be marked


def feedback_of(board: Board) -> Feedback | None:
    return board.snapshot.extra if board.snapshot and isinstance(board.snapshot.extra, Feedback) else None


def pair_captions(feedback: Feedback) -> tuple[str, str]:
    return RESPONSE_CAPTIONS if feedback.setup.subject.has(Capability.TEXT) else SEGMENT_CAPTIONS


def page_boards(board: Board, page: str) -> dict[str, Board]:
    """What the page "corpus", "judge" or "rewards" shows in place of the world, by caption."""
    feedback = feedback_of(board)
    if feedback and page == "judge":
        segments = (segment_board(feedback, each, len(each), board.view) for each in feedback.question.outcomes)
        return dict(zip(pair_captions(feedback), segments, strict=True))
    if feedback and board.subject.has(Capability.TEXT):
        return {"": replace(board, view=board.view.changed(form=page))} if page in ("corpus", "rewards") else {}
    if isinstance(feedback, RLHFSnapshot) and page == "rewards":
        boards = [learned_reward_board(feedback, board.view)]
        if board.exact and not board.view.hidden and feedback.has_true_reward:
            boards.append(true_reward_board(feedback, board.exact.policy))
        return dict(zip(REWARD_CAPTIONS, boards, strict=False))
    return {}


def segment_board(feedback: Feedback, outcomes: Ints, time: float, view: ViewState) -> Board:
    """`time` counts moves. Arrows show the trajectory's actions, and no value gives a hint of which is better."""
    mdp = feedback.setup.problem.mdp
    table, pairs = mdp.table, pairs_taken(mdp, outcomes)
    begun = len(outcomes) if mdp.responses else min(int(time) + 1, len(outcomes))  # a response is read whole
    results = table.reward[outcomes], table.next_state[outcomes], table.ends[outcomes]
    columns = mdp.state_of[pairs], pairs, outcomes, *results
    moves = tuple(AgentMove(step, 0, *(column[step].item() for column in columns), False) for step in range(begun))  # type: ignore[call-arg]
    arrows = np.isin(np.arange(mdp.pair_count), pairs).astype(float)
    title = f"{count_phrase(len(outcomes), 'move')}, {'to the end' if table.ends[outcomes[-1]] else 'unfinished'}"
    board = _board(feedback, np.zeros(mdp.state_count), None, arrows, title, moves)
    view = _hiding(board, view, Hideable.VALUES, Hideable.MEANS).changed(form="card" if mdp.responses else "")
    return replace(board, view=view, motion=min(time - begun + 1, 1.0))


def learned_reward_board(feedback: RLHFSnapshot, view: ViewState) -> Board:
    solution = feedback.fitted.plan.solution
    arrows = solution.policy * (feedback.fitted.used > 0)
    board = _reward_board(feedback, feedback.fitted.rewards, arrows, "Arrows: the learned policy")
    secret = view.hidden & {Hideable.ARROWS, Hideable.VALUES}
    marks = [BoardMark(TableEntry(state), tone=MarkTone.BAD) for state in ([] if secret else paid_loop(feedback))]
    marks[:1] = [replace(mark, text="paid to stay here") for mark in marks[:1]]
    return replace(board, view=_hiding(board, view, Hideable.MEANS), marks=tuple(marks))


def paid_loop(feedback: RLHFSnapshot) -> list[int]:
    """The states where the learned policy stays instead of ending the episode, if the reward model pays it to."""
    mdp, fitted = feedback.setup.problem.mdp, feedback.fitted
    if not (mdp.can_end and fitted.used):
        return []
    table, pairs = mdp.table, pairs_taken(mdp, np.arange(len(fitted.rewards)))
    onward, origin = fitted.plan.solution.policy[pairs] * table.probability * ~table.ends, mdp.state_of[pairs]
    now, later = mdp.start, np.zeros(mdp.state_count)
    for step in range(_FOLLOWED_STEPS):
        now = np.bincount(table.next_state, now[origin] * onward, mdp.state_count).astype(float)
        later += now * (step >= _FOLLOWED_STEPS / 2) / (_FOLLOWED_STEPS / 2)
    pays = (later[origin] * onward) @ fitted.rewards > 0
    return [int(state) for state in np.flatnonzero(later > _LINGERING)] if pays else []


def true_reward_board(feedback: RLHFSnapshot, best: Floats | None) -> Board:
    mdp = feedback.setup.problem.mdp
    arrows = np.zeros(mdp.pair_count) if best is None else best
    return _reward_board(feedback, mdp.table.reward, arrows, "Arrows: an optimal policy")


def _hiding(board: Board, view: ViewState, *more: Hideable) -> ViewState:
    """The board's own view, which also hides `more` and all that the window's `view` hides."""
    return board.view.changed(hidden=view.hidden | set(more), revealed=view.revealed)


def _reward_board(feedback: RLHFSnapshot, rewards: Floats, arrows: Floats, title: str) -> Board:
    """A reward of places has a number on each state, and one of moves has its mean on each action.

    The colours span the rewards of ordinary steps, which those that end an episode would otherwise wash out.
    """
    mdp, places = feedback.setup.problem.mdp, feedback.fitted.places
    if places is not None:
        board = _board(feedback, _mean_by(mdp, places, rewards, mdp.state_count), None, arrows, title)
    else:
        by_pair = _mean_by(mdp, pairs_taken(mdp, np.arange(len(rewards))), rewards, mdp.pair_count)
        board = _board(feedback, mdp.per_state(np.maximum, by_pair), by_pair, arrows, title)
        board = replace(board, view=ViewState(layer=BoardLayer.Q))
    ordinary = np.abs(rewards[~mdp.table.ends])
    scale = ColourScale.covering(ordinary, 2.5 * ordinary.sum(keepdims=True) / max(len(ordinary), 1))
    return replace(board, colour_limit=scale.limit) if ordinary.any() else board


def _mean_by(mdp: MDP, groups: Ints, rewards: Floats, count: int) -> Floats:
    weights = np.bincount(groups, mdp.table.probability, count)
    totals = np.bincount(groups, mdp.table.probability * rewards, count)
    return np.asarray(np.divide(totals, weights, out=np.full(count, np.nan), where=weights > 0))


def _board(
    feedback: Feedback,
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
