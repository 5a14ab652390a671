"""Gymnasium's environments as worlds: by their table `P`, or else to be stepped. Gymnasium itself is optional."""

import re
import warnings
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from itertools import chain
from math import isclose
from operator import itemgetter
from random import Random
from typing import Any, NamedTuple

import numpy as np

from rlsim.core.errors import InputError, did_you_mean
from rlsim.core.names import name_of
from rlsim.core.phrases import count_phrase
from rlsim.core.subject import Subject
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.files.importers.gymnasium_coordinates import coordinate_keys
from rlsim.files.importers.text_grid import frozen_lake
from rlsim.files.read import ImportResult
from rlsim.worlds.graph import Graph
from rlsim.worlds.graph.transitions import MAX_TRANSITIONS, Transitions
from rlsim.worlds.outside.box_model import box_world
from rlsim.worlds.outside.environment import OutsideEnvironment
from rlsim.worlds.outside.model import outside_world
from rlsim.worlds.outside.spaces import hashable, values_of
from rlsim.worlds.world import WorldSpec

_HARMLESS_WRAPPERS = (
    "TimeLimit",
    "OrderEnforcing",
    "PassiveEnvChecker",
    "RecordEpisodeStatistics",
    "RecordVideo",
    "RenderCollection",
    "HumanRendering",
)
_CONTINUOUS = {"MountainCar-v0": "mountain-car", "CartPole-v1": "cart-pole"}
_TRIAL_STEPS = 2_000
_GAMMA = WorldSpec.model_fields["gamma"].default


class EnvNames(NamedTuple):
    """What rlsim calls an environment's observations and actions."""

    state: Callable[[Any], str]
    actions: Sequence[str]  # in the order of the environment's numbers


def require_gymnasium() -> None:
    if find_spec("gymnasium") is None:
        raise InputError("this needs Gymnasium, which is not installed. Run: pip install gymnasium")


def import_environment(name: str) -> ImportResult:
    """Import a registered environment. For any other name, `gymnasium.make` could import a module."""
    if name in _CONTINUOUS:
        note = f"Opened as {_CONTINUOUS[name]}, which steps exactly as it does. Its time limit is no part of the world."
        return ImportResult(builtin(_CONTINUOUS[name]).changed(name=name), note)
    require_gymnasium()
    import gymnasium

    if name not in gymnasium.registry:
        versions = [known for known, spec in gymnasium.registry.items() if spec.name.lower() == name.lower()]
        raise InputError(f"Gymnasium has no such environment. {did_you_mean(name, versions or gymnasium.registry)}")
    try:
        made = _make(name)
    except (gymnasium.error.Error, ImportError) as error:
        raise InputError(f"Gymnasium cannot make it: {error}") from None
    if hasattr(made.unwrapped, "P") and (rule := _rule_outside_table(made)):
        raise InputError(
            f"its transition table `P` leaves out {rule}, so rlsim would solve a different problem. "
            "To learn on it step by step, give the environment itself to rlsim.run."
        )
    opened = _with_table(made) if hasattr(made.unwrapped, "P") else import_made(made, partial(_make, name))
    return replace(opened, subject=opened.subject.changed(name=name))


def _make(name: str) -> Any:
    import gymnasium

    with warnings.catch_warnings(action="ignore"):
        return gymnasium.make(gymnasium.registry[name])


def import_made(made: Any, make: Callable[[], Any] | None = None) -> ImportResult:
    """Import an environment as it was made, with its options. Without a whole table, it can only be stepped."""
    why = "the environment publishes no transition table `P`"
    if isinstance(getattr(getattr(made, "unwrapped", made), "P", None), Mapping | list):
        if not (rule := _rule_outside_table(made)):
            return _with_table(made)
        why = f"the environment's transition table `P` leaves out {rule}"
    environment = OutsideEnvironment(make, made)
    world, guess = (
        box_world(environment, _title(made))
        if environment.axes
        else (outside_world(environment, _title(made), why), "")
    )
    seeds = "" if environment.takes_seed else " Its reset takes no seed, so runs may not repeat."
    return ImportResult(world, f"It is stepped as it is, and has no exact answer, since {why}.{seeds}{guess}")


def _with_table(made: Any) -> ImportResult:
    env = getattr(made, "unwrapped", made)
    start = getattr(env, "initial_state_distrib", getattr(env, "isd", ()))
    world, form = _grid(env) if _class_of(env) in _GRIDS else _graph(env.P, start)
    note = f"Read from Gymnasium as {form}. Gymnasium has no discount, and its time limit is no part of the world."
    return ImportResult(world.changed(name=_title(made), gamma=_GAMMA, **coordinate_keys(env)), note)


def _title(made: Any) -> str:
    env = getattr(made, "unwrapped", made)
    return str(getattr(getattr(env, "spec", None), "id", type(env).__name__))


def import_transition_dict(transitions: Any) -> ImportResult:
    """Import an environment's `P` alone."""
    graph, form = _graph(transitions, ())
    return ImportResult(graph, f"Read as {form}.")


def env_names(env: Any, states: Collection[str] = ()) -> EnvNames:
    """A wrapped grid is stepped and so numbered, not drawn. The `states` of a policy show which it was made for."""
    made, env = env, getattr(env, "unwrapped", env)
    if _class_of(env) not in _GRIDS or "0" in states:
        actions = values_of(made.action_space, "action_space")
        return EnvNames(lambda observation: name_of(hashable(observation)), list(map(name_of, actions)))
    grid = _GRIDS[_class_of(env)]
    return EnvNames(lambda state: "{},{}".format(*divmod(int(state), grid.width(env))), grid.actions)


def _class_of(env: Any) -> str:
    """The exact class, since a subclass may have changed the rules."""
    return f"{type(env).__module__}.{type(env).__name__}".removeprefix("gymnasium.envs.toy_text.")


def _rule_outside_table(env: Any) -> str:
    """Describe something that the environment does but its `P` leaves out. Empty if there is nothing."""
    while env is not getattr(env, "unwrapped", env):
        if type(env).__name__ not in _HARMLESS_WRAPPERS:
            return f"the wrapper {type(env).__name__}"
        env = env.env
    if getattr(env, "fickle_passenger", False) and getattr(env, "fickle_probability", 1) > 0:
        return "the fickle passenger's change of destination"
    with suppress(NotImplementedError):  # an environment may be nothing but its table
        trial = copy(env)
        vars(trial)["render_mode"] = None
        return _step_outside_table(trial)
    return ""


def _step_outside_table(env: Any) -> str:
    """Take random steps in a copy of the environment, and describe the first whose outcome `P` does not list."""
    random, state, table = Random(0), None, dict(_in_order(env.P))
    for step in range(_TRIAL_STEPS):
        if state is None:
            state, _ = env.reset(seed=step) or (None, None)
        if not isinstance(state, Hashable) or not (actions := table.get(state)):
            return ""  # its observations are not the states of its table, so the two cannot be compared
        action, _ = random.choice(_in_order(actions))
        target, reward, terminated, truncated, _ = env.step(action)
        outcomes = [(paid, bool(ends)) for p, to, paid, ends in env.P[state][action] if p and to == target]
        if not any(isclose(paid, reward, rel_tol=1e-6) and ends == terminated for paid, ends in outcomes):
            return f"a step that it takes (action {action} in state {state} led to {target} and paid {reward:g})"
        state = None if terminated or truncated else target
    return ""


def _grid(env: Any) -> tuple[Subject, str]:
    converter = _GRIDS[_class_of(env)]
    return converter.make(env).changed(actions=converter.actions, number_every_cell=True), "a grid"


def _lake(env: Any) -> Subject:
    """FrozenLake as a grid. The slip and the rewards are read from `P`, since the registry may not list its options."""
    rows = [re.sub("[^SGH]", "F", b"".join(row).decode()) for row in env.desc]
    tiles = "".join(rows).replace("S", "F")
    moves = [outcomes for state, actions in env.P.items() if tiles[state] == "F" for outcomes in actions.values()]
    slip = 1 - moves[0][1][0] if len(moves[0]) == 3 else 0  # the intended move stands between the two slips
    rewards = {tiles[target]: reward for outcomes in moves for _, target, reward, _ in outcomes}
    return frozen_lake(rows, slip, [rewards.get(tile, 0) for tile in "GHF"])


def _cliff(env: Any) -> Subject:
    slip = 2 / 3 if env.is_slippery else 0
    return builtin("cliff-walking").changed(slip=slip)


def _graph(table: Any, start_probabilities: Any) -> tuple[Subject, str]:
    """Any other `P` as a graph. A transition terminates, not a state: Taxi's goal states have actions."""
    try:
        pairs = [(state, *pair) for state, actions in _in_order(table) for pair in _in_order(actions)]
        sources, actions, lists = zip(*pairs, strict=True)
        if (count := sum(counts := list(map(len, lists)))) > MAX_TRANSITIONS:
            raise InputError(f"it has {count:,} transitions, and the limit is {MAX_TRANSITIONS:,}.")
        outcomes, pair = list(chain.from_iterable(lists)), np.repeat(np.arange(len(pairs)), counts).tolist()
        if set(map(len, outcomes)) != {4}:
            raise ValueError
        p, targets, rewards, ends = (list(map(itemgetter(column), outcomes)) for column in range(4))
        numbers = np.array([p, rewards], float)
        states = _named(chain(dict(_in_order(table)), targets))
        action_names = _named(actions)
        by_pair = ([names[key] for key in keys] for names, keys in ((states, sources), (action_names, actions)))
        source, action = (tuple(map(names.__getitem__, pair)) for names in by_pair)
        target, (probability, reward) = tuple(map(states.__getitem__, targets)), numbers.tolist()
        transitions = Transitions(source, action, target, tuple(probability), tuple(reward), tuple(map(bool, ends)))
    except InputError:
        raise
    except (AttributeError, TypeError, ValueError):
        raise InputError("`P[state][action]` should list (probability, next state, reward, terminated).") from None
    for row in np.flatnonzero(~np.isfinite(numbers).all(axis=0))[:1]:
        raise InputError(
            f"P[{sources[pair[row]]!r}][{actions[pair[row]]!r}] holds NaN or an infinity. Use finite numbers."
        )
    acting = set(transitions.source)
    start = {str(state): float(p) for state, p in enumerate(start_probabilities) if p}
    keys = {"states": list(states.values()), "transitions": transitions, "start": start or None}
    terminal = [name for name in states.values() if name not in acting]
    graph = Graph.checked(keys | {"terminal": terminal, "actions": list(action_names.values())})
    starts = "its own start distribution" if start else "any state as the start, since it publishes none"
    return graph, f"a graph of {count_phrase(len(states), 'state')}, named as in `P`, with {starts}"


def _named(values: Iterable[Hashable]) -> dict[Hashable, str]:
    return dict(_in_order({value: name_of(value) for value in dict.fromkeys(values)}))


def _in_order(table: Any) -> list[tuple[Any, Any]]:
    """The entries of a dictionary or a list. If the keys are numbers they are sorted, as arrays will count them."""
    entries = list(table.items() if isinstance(table, Mapping) else enumerate(table))
    return (
        sorted(entries, key=itemgetter(0)) if all(isinstance(key, int | np.integer) for key, _ in entries) else entries
    )


class _GridConverter(NamedTuple):
    make: Callable[[Any], Subject]
    width: Callable[[Any], int]
    actions: tuple[str, ...]


_GRIDS = {
    "frozen_lake.FrozenLakeEnv": _GridConverter(_lake, lambda env: env.ncol, ("left", "down", "right", "up")),
    "cliffwalking.CliffWalkingEnv": _GridConverter(_cliff, lambda env: env.shape[1], ("up", "right", "down", "left")),
}
