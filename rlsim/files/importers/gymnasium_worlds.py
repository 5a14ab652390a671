"""Gymnasium's environments that publish a transition table `P`, as worlds. Gymnasium itself is optional."""

import re
import warnings
from collections.abc import Callable, Hashable, Sequence
from contextlib import closing, suppress
from importlib.util import find_spec
from math import isclose
from random import Random
from typing import Any, NamedTuple

from rlsim.core.errors import InputError, did_you_mean
from rlsim.core.phrases import count_phrase
from rlsim.core.subject import Subject
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.files.importers.gymnasium_coordinates import coordinate_keys
from rlsim.files.importers.text_grid import frozen_lake
from rlsim.files.read import ImportResult
from rlsim.worlds.graph import Graph
from rlsim.worlds.graph.transitions import MAX_TRANSITIONS
from rlsim.worlds.world import WorldSpec

_HARMLESS_WRAPPERS = ("TimeLimit", "OrderEnforcing", "PassiveEnvChecker", "RecordEpisodeStatistics")
_TRIAL_STEPS = 2_000


class EnvNames(NamedTuple):
    """What rlsim calls an environment's observations and actions."""

    state: Callable[[Any], str]
    actions: Sequence[str]  # in the order of the environment's numbers


def require_gymnasium() -> None:
    if find_spec("gymnasium") is None:
        raise InputError("this needs Gymnasium, which is not installed. Run: pip install gymnasium")


def import_environment(name: str) -> ImportResult:
    """Import a registered environment. For any other name, `gymnasium.make` could import a module."""
    require_gymnasium()
    import gymnasium

    if name not in gymnasium.registry:
        versions = [known for known, spec in gymnasium.registry.items() if spec.name.lower() == name.lower()]
        raise InputError(f"Gymnasium has no such environment. {did_you_mean(name, versions or gymnasium.registry)}")
    try:
        with warnings.catch_warnings(action="ignore"):
            made = gymnasium.make(gymnasium.registry[name])
    except (gymnasium.error.Error, ImportError) as error:
        raise InputError(f"Gymnasium cannot make it: {error}") from None
    with closing(made):
        env: Any = made.unwrapped
        if not hasattr(env, "P"):
            raise InputError("it publishes no transition table `P`. Try FrozenLake-v1, CliffWalking-v1 or Taxi-v4.")
        world, form = _grid(env) if _class_of(env) in _GRIDS else _graph(env)
        if rule := _rule_outside_table(made):
            raise InputError(f"its transition table `P` leaves out {rule}, so rlsim would solve a different problem.")
    note = f"Read from Gymnasium as {form}. Its time limit is no part of the world, and it sets no discount."
    return ImportResult(
        world.changed(name=name, gamma=WorldSpec.model_fields["gamma"].default, **coordinate_keys(env)), note
    )


def env_names(env: Any) -> EnvNames:
    env = env.unwrapped
    if _class_of(env) not in _GRIDS:
        return EnvNames(_state_name, [str(action) for action in range(env.action_space.n)])
    grid = _GRIDS[_class_of(env)]
    return EnvNames(lambda state: "{},{}".format(*divmod(int(state), grid.width(env))), grid.actions)


def _class_of(env: Any) -> str:
    """The exact class, since a subclass may have changed the rules."""
    return f"{type(env).__module__}.{type(env).__name__}".removeprefix("gymnasium.envs.toy_text.")


def _rule_outside_table(env: Any) -> str:
    """Describe something that the environment does but its `P` leaves out. Empty if there is nothing."""
    while env is not env.unwrapped:
        if type(env).__name__ not in _HARMLESS_WRAPPERS:
            return f"the wrapper {type(env).__name__}"
        env = env.env
    if getattr(env, "fickle_passenger", False) and getattr(env, "fickle_probability", 1) > 0:
        return "the fickle passenger's change of destination"
    with suppress(NotImplementedError):  # an environment may be nothing but its table
        return _step_outside_table(env)
    return ""


def _step_outside_table(env: Any) -> str:
    """Take random steps, and describe the first whose outcome `P` does not list."""
    random, state = Random(0), None
    for step in range(_TRIAL_STEPS):
        if state is None:
            state, _ = env.reset(seed=step) or (None, None)
        if not isinstance(state, Hashable) or not env.P.get(state):
            return ""  # its observations are not the states of its table, so the two cannot be compared
        action = random.choice(list(env.P[state]))
        target, reward, terminated, truncated, _ = env.step(action)
        outcomes = [(paid, bool(ends)) for p, to, paid, ends in env.P[state][action] if p and to == target]
        if not any(isclose(paid, reward, rel_tol=1e-6) and ends == terminated for paid, ends in outcomes):
            return f"a step that it takes (action {action} in state {state} led to {target} and paid {reward:g})"
        state = None if terminated or truncated else target
    return ""


def _grid(env: Any) -> tuple[Subject, str]:
    converter = _GRIDS[_class_of(env)]
    grid, form = converter.make(env)
    return grid.changed(actions=converter.actions, number_every_cell=True), form


def _lake(env: Any) -> tuple[Subject, str]:
    """FrozenLake as a grid. The slip and the rewards are read from `P`, since the registry may not list its options."""
    rows = [re.sub("[^SGH]", "F", b"".join(row).decode()) for row in env.desc]
    tiles = "".join(rows).replace("S", "F")
    moves = [outcomes for state, actions in env.P.items() if tiles[state] == "F" for outcomes in actions.values()]
    slip = 1 - moves[0][1][0] if len(moves[0]) == 3 else 0  # the intended move stands between the two slips
    rewards = {tiles[target]: reward for outcomes in moves for _, target, reward, _ in outcomes}
    return frozen_lake(rows, slip, [rewards.get(tile, 0) for tile in "GHF"]), f"a grid with slip {slip:.3g}"


def _cliff(env: Any) -> tuple[Subject, str]:
    slip = 2 / 3 if env.is_slippery else 0
    return builtin("cliff-walking").changed(slip=slip), f"a grid with slip {slip:.3g}"


def _graph(env: Any) -> tuple[Subject, str]:
    """Any other environment as a graph. A transition terminates, not a state: Taxi's goal states have actions."""
    try:
        if (count := sum(len(each) for actions in env.P.values() for each in actions.values())) > MAX_TRANSITIONS:
            raise InputError(f"it has {count:,} transitions, and the limit is {MAX_TRANSITIONS:,}.")
        rows = [
            {"from": _state_name(state), "action": str(action), "to": _state_name(target)}
            | {"p": float(p), "reward": float(reward), "ends": bool(ends)}
            for state, actions in env.P.items()
            for action, outcomes in actions.items()
            for p, target, reward, ends in outcomes
        ]
    except InputError:
        raise
    except (AttributeError, TypeError, ValueError):
        raise InputError("its `P[state][action]` should list (probability, next state, reward, terminated).") from None
    states = list(map(_state_name, env.P))
    terminal = sorted({str(row["to"]) for row in rows} - {row["from"] for row in rows})
    probabilities = getattr(env, "initial_state_distrib", getattr(env, "isd", ()))
    start = {str(state): float(p) for state, p in enumerate(probabilities) if p}
    graph = Graph.checked({"states": states, "transitions": rows, "terminal": terminal, "start": start or None})
    starts = "its own start distribution" if start else "any state as the start, since it publishes none"
    return graph, f"a graph of {count_phrase(len(states), 'state')}, named by their numbers, with {starts}"


def _state_name(state: Any) -> str:
    return ",".join(map(str, state)) if isinstance(state, tuple) else str(state)


class _GridConverter(NamedTuple):
    make: Callable[[Any], tuple[Subject, str]]
    width: Callable[[Any], int]
    actions: tuple[str, ...]


_GRIDS = {
    "frozen_lake.FrozenLakeEnv": _GridConverter(_lake, lambda env: env.ncol, ("left", "down", "right", "up")),
    "cliffwalking.CliffWalkingEnv": _GridConverter(_cliff, lambda env: env.shape[1], ("up", "right", "down", "left")),
}
