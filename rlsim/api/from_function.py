"""A world from a Python function."""

from collections.abc import Callable, Iterable, Sequence
from threading import TIMEOUT_MAX
from typing import Any

from rlsim.api.checked_call import checked_call
from rlsim.api.world import World
from rlsim.core.errors import InputError
from rlsim.worlds.function.definition import Definition, Outcome, Start
from rlsim.worlds.function.model import UserWorld
from rlsim.worlds.function.python_file import PATIENCE


@checked_call
def from_function(
    transitions: Callable[..., Iterable[Outcome]],
    actions: Iterable[Any] | Callable[..., Iterable[Any]],
    start: Start | Callable[..., Start],
    gamma: float = 0.9,
    *,
    states: Iterable[Any] | Callable[..., Iterable[Any]] = (),
    axes: Sequence[str] = (),
    features: Callable[..., Any] | None = None,
    name: str = "",
    patience: float | None = PATIENCE,
) -> World:
    """The world in which `transitions(state, action)` yields (probability, next state, reward, terminated).

    `actions` is a list, or a function of the state. `start` is a state, or a dict of probabilities. The states are
    found by a search from the start, and `states` lists any more. `axes` names the numbers that make up a state. The
    keyword defaults of `transitions` are the world's keys, which `World.changed` takes. A call that gives no
    answer for `patience` seconds is stopped. Give None to wait for ever, as in a debugger.

    `features(state)` or `features(state, action)` returns the list of numbers that linear methods learn with.
    """
    if patience is not None and not 0 < patience <= TIMEOUT_MAX:
        raise InputError(f"patience: should be a positive number of seconds, or None, not {patience!r}.")
    model = UserWorld.defined_by(
        Definition(transitions, actions, start, states, gamma, axes, patience, features), "FunctionWorld"
    )
    world = World(model.checked({"name": name}))
    world.problem()  # mistakes are raised here, and the function is called before its variables can change
    return world
