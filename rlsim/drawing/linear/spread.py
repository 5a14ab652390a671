"""How far one update spreads. If w moves along x(S), the value of s changes in proportion to x(s)·x(S)."""

from dataclasses import dataclass, replace

import numpy as np

from rlsim.algorithms.linear.function import LinearFunction
from rlsim.core.arrays import Floats
from rlsim.core.number_phrases import point_text
from rlsim.core.world_cache import world_cache
from rlsim.drawing.board import Board
from rlsim.drawing.painter import WORLD
from rlsim.mdp.table import MDP
from rlsim.runs.snapshot import LearnedTables, Snapshot
from rlsim.runs.view_state import BoardLayer, Hideable


@dataclass(frozen=True, eq=False)
class Spread:
    """Of an update to one state, or to one of its actions."""

    name: str  # of the state
    action: int  # its row of the weights, where each action has one
    x: Floats  # its features
    snapshot: Snapshot  # whose values are their changes when its own is 1


def spread_of(board: Board, function: LinearFunction) -> Spread:
    """At the selected state, or else at the one last updated, or else at the start."""
    assert board.snapshot
    if board.mdp:
        return _on_table(board.snapshot, function, board.mdp, board.selected)
    return _on_points(board.snapshot, function, picked_point(board))


def picked_point(board: Board) -> tuple[float, ...]:
    """The point of a continuous world that was clicked, which the camera holds under its axes' names. Or none."""
    axes = board.snapshot.function.axes if board.snapshot and board.snapshot.function else ()
    return tuple(board.view.camera[axis] for axis in axes) if board.view.camera.keys() >= set(axes) else ()


def spread_board(board: Board, spread: Spread, form: str) -> Board:
    """For the world's own painter to draw."""
    hidden = board.view.hidden - {Hideable.VALUES} | {Hideable.ARROWS}
    view = board.view.model_copy(
        update={"layer": BoardLayer.VALUES, "form": form or WORLD, "hidden": hidden, "trajectories": 0}
    )
    title = f"How each value moves when an update adds 1 at {spread.name}"
    return replace(board, snapshot=spread.snapshot, view=view, title=title, colour_limit=None, predicting=False)


@world_cache(maxsize=4)
def _on_table(snapshot: Snapshot, function: LinearFunction, mdp: MDP, selected: int | None) -> Spread:
    features, updated = function.features, snapshot.explanation.updated if snapshot.explanation else None
    wanted = selected, updated.state if updated else None, snapshot.upcoming, int((mdp.live + mdp.start).argmax())
    state = next((each for each in wanted if each is not None and mdp.live[each]), int(mdp.live.argmax()))
    pair = updated.pair if updated and updated.state == state and updated.pair is not None else mdp.pairs(state)[0]
    x = features.matrix[[pair if features.by_action else state]].toarray()[0]
    changes = features.matrix @ x / (x @ x or 1)
    values = mdp.per_state(np.maximum, changes) if features.by_action else changes * mdp.live
    no_policy = np.zeros(mdp.pair_count)
    tables = LearnedTables(values, np.ones(mdp.state_count, bool), mdp.live * 1, no_policy, no_policy)
    is_control = features.by_action or function.weights.ndim > 1
    name = mdp.states[state] + (f", {mdp.action_name(pair)}" if is_control else "")
    return Spread(name, int(mdp.action[pair]), x, _showing(snapshot, tables=tables))


@world_cache(maxsize=4)
def _on_points(snapshot: Snapshot, function: LinearFunction, picked: tuple[float, ...]) -> Spread:
    space = function.features.space  # a policy file has no agent, so the middle stands in
    now = (space.low + space.high) / 2 if snapshot.observations is None else snapshot.observations[-1]
    move = snapshot.moves[-1] if snapshot.moves else None
    updated = now if snapshot.updated_observation is None else snapshot.updated_observation
    point = np.array(picked) if picked else updated
    x = function.features.at(point[None]).toarray()[0]
    changes = LinearFunction(function.features, x / (x @ x or 1), function.action_names)
    shown = _showing(snapshot, function=changes, observations=point[None], upcoming=0)
    return Spread(point_text(point), move.pair if move else 0, x, shown)


def _showing(snapshot: Snapshot, **learned: object) -> Snapshot:
    counts = snapshot.counts._replace(ticks=max(snapshot.counts.ticks, 1))
    blank = {"explanation": None, "moves": (), "agent": None, "reference": None, "soft_reference": None}
    return replace(snapshot, counts=counts, **blank | learned)  # type: ignore[arg-type]
