"""Bring the scenes of a version 1 lesson up to version 2, which stores stable ids in place of labels and field names.

A scene may be damaged, so anything of an unexpected shape is left as it is, for validation to report.
"""

from collections.abc import Callable
from typing import Any

Migration = Callable[[Any], Any]

_TAB_IDS = {
    "This update": "this-update",
    "State": "state",
    "Experience": "experience",
    "Policy": "policy",
    "Roll-outs": "roll-outs",
    "My agent": "my-agent",
    "Judgements": "judgements",
    "Judge": "judge",
    "Rewards": "rewards",
    "World": "world",
}
_NETWORKS = {"online": "online", "frozen": "target", "training.m": "optimizer-m", "training.s": "optimizer-s"}
# Version 1 saved a table under the path of its field in the code. A key that is not listed has kept its name.
_TABLE_IDS = {
    "random": "world-random",
    "agent.random": "agent-random",
    "agent.q": "q",
    "agent.policy": "policy",
    "agent.values": "values",
    "agent.visits": "visits",
    "agent.pair_visits": "pair-visits",
    "agent.own.q": "double-q",
    "agent.own.visits": "double-visits",
    "agent.own.weights": "cumulative-weights",
    "agent.own.h": "preferences",
    "agent.own.preferences.h": "preferences",
    "agent.own.total": "reward-sums",
    "agent.own.rewards.total": "reward-sums",
    "agent.own.squares": "reward-squares",
    "agent.own.rewards.squares": "reward-squares",
    "agent.own.training.steps": "optimizer-steps",
    **{f"agent.own.{old}.{part}": f"{new}-{part}" for old, new in _NETWORKS.items() for part in ("first", "rest")},
}


def scene_from_version_1(data: Any) -> Any:
    sliders = _each(_renamed({"lambda_": "lambda"}))
    pinned = _each(lambda board: _with(board, run=_saved_run))
    return _with(_reveal(data), run=_saved_run, view=_view, sliders=sliders, pinned=pinned, reveals=_each(_reveal))


def _reveal(data: Any) -> Any:
    """The keys that a reveal and a scene both have."""
    if isinstance(data, dict):
        data = {"compare" if key == "contest" else key: value for key, value in data.items()}
    boards = _each(lambda board: _with(board, saved=_saved_run))
    tab = _renamed(_TAB_IDS)
    return _with(data, panel=tab, page=tab, compare=lambda compare: _with(compare, boards=boards))


def _saved_run(data: Any) -> Any:
    match data:
        case {"tables": dict(tables)}:
            return data | {"tables": {_TABLE_IDS.get(key, key): table for key, table in tables.items()}}
    return data


def _view(data: Any) -> Any:
    """Version 1 kept the selected optimizer in the camera."""
    match data:
        case {"camera": {"racer": int(selected) | float(selected), **camera}}:
            return data | {"camera": camera, "selected_algorithm": max(int(selected), 0)}
    return data


def _with(data: Any, **migrations: Migration) -> Any:
    """A copy of an object, in which the value of each of these keys is migrated."""
    if not isinstance(data, dict):
        return data
    return {key: migrations[key](value) if key in migrations else value for key, value in data.items()}


def _each(migrate: Migration) -> Migration:
    return lambda items: list(map(migrate, items)) if isinstance(items, list) else items


def _renamed(ids: dict[str, str]) -> Migration:
    return lambda name: ids.get(name, name) if isinstance(name, str) else name
