"""mdptoolbox's arrays, in Python or in an .npz file: `P[action, state, next state]` and `R`."""

import io
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.core.errors import InputError
from rlsim.core.phrases import count_phrase, list_phrase
from rlsim.files.read import MAX_BYTES, ImportResult
from rlsim.files.tables.zip_archives import open_archive
from rlsim.mdp.table import MDP
from rlsim.worlds.graph import Graph
from rlsim.worlds.graph.transitions import MAX_TRANSITIONS, Transitions

MAX_ENTRIES = 50_000_000  # of P, which then takes 400 MB


def import_arrays(data: bytes) -> ImportResult:
    return _imported(_numbers(data))


def import_python_arrays(given: Mapping[str, Any]) -> ImportResult:
    """`P` and `R`, and perhaps `start` and `gamma`. As in mdptoolbox, either may be a sparse matrix for each action."""
    if "R" not in given:
        raise InputError("there is no array R. Give the pair (P, R).")
    return _imported({key.upper(): _as_array(key, given[key]) for key in ("P", "R", "start", "gamma") if key in given})


def _as_array(name: str, value: Any) -> Any:
    """A dense array, or a sparse one of three dimensions if it is made of sparse matrices."""
    import scipy.sparse

    sparse: Any = scipy.sparse  # its stubs know only two dimensions
    try:
        parts = list(value) if np.iterable(value) and not sparse.issparse(value) else []
        if parts and all(map(sparse.issparse, parts)):
            array = sparse.coo_array(sparse.vstack(parts), dtype=float).reshape((len(parts), *parts[0].shape))
            numbers = array.data
        else:
            array = numbers = np.asarray(value.toarray() if sparse.issparse(value) else value, float)
    except (TypeError, ValueError):
        raise InputError(f"{name} should be an array of numbers, not {value!r:.60}.") from None
    if not np.isfinite(numbers).all():
        raise InputError(f"{name} holds NaN or an infinity. Use finite numbers.")
    return array


def _imported(arrays: Mapping[str, Any]) -> ImportResult:
    shape = arrays["P"].shape
    if len(shape) != 3 or shape[1] != shape[2] or 0 in shape:
        turn = " Give P.transpose(1, 0, 2)." if len(shape) == 3 and shape[0] == shape[2] > 0 else ""
        raise InputError(f"P has the shape {shape}, and should have (actions, states, states).{turn}")
    action_count, state_count, _ = shape
    if (
        count := np.count_nonzero(arrays["P"] if isinstance(arrays["P"], np.ndarray) else arrays["P"].data)
    ) > MAX_TRANSITIONS:
        raise InputError(f"P holds {count:,} transitions, and the limit is {MAX_TRANSITIONS:,}.")
    places = arrays["P"].nonzero()
    action, state, target = np.array(places, np.int64)[:, np.lexsort((places[2], places[0], places[1]))]
    outcomes = np.bincount(action * state_count + state, minlength=action_count * state_count)
    if len(empty := np.argwhere(outcomes.reshape(shape[:2]) == 0)):
        raise InputError(f"P[{empty[0, 0]}, {empty[0, 1]}] is all zeros. Make each row of P sum to 1.")
    probability = _entries(arrays["P"], action, state, target)
    reward = _entries(_rewards(arrays["R"], shape), action, state, target)
    start = arrays.get("START", np.zeros(state_count))
    if start.shape != (state_count,):
        raise InputError(f"start has the shape {start.shape}, and should have ({state_count},).")
    terminal = _is_absorbing(state, target, reward) & (start == 0)
    kept = ~terminal[state]
    columns = probability[kept].tolist(), reward[kept].tolist(), [False] * int(kept.sum())
    names: list[Any] = [_names(column[kept]) for column in (state, action, target)]
    keys = {
        "states": _names(np.arange(state_count)),
        "terminal": _names(np.flatnonzero(terminal)),
        "transitions": Transitions(*names, *map(tuple, columns)),
        "start": {str(index): start[index] for index in np.flatnonzero(start)} or None,
    }
    graph = Graph.checked(keys | ({"gamma": arrays["GAMMA"].tolist()} if "GAMMA" in arrays else {}))
    describe = partial(_describe, arrays["R"].shape)
    return ImportResult(graph, describe(graph), describe=describe)


def _describe(reward_shape: tuple[int, ...], graph: Graph) -> str:
    """The note of an import, for the graph as it is now."""
    states, actions = count_phrase(len(graph.states), "state"), count_phrase(len({*graph.transitions.action}), "action")
    note = f"Read as mdptoolbox arrays: {states} and {actions}, named by their numbers, with R of shape {reward_shape}."
    return note + (f" Terminal, never left and paying 0: {list_phrase(graph.terminal)}." if graph.terminal else "")


def toolbox_arrays(mdp: MDP) -> dict[str, np.ndarray]:
    """`P` and `R`, with the world's optimal values, and `start`, `gamma`, `states` and `actions` beside them.

    mdptoolbox wants every action in every state. So a terminal state loops for nothing, and an action that a state
    lacks repeats its first one. Where an episode can end outside a terminal state, one more state is added: "end".
    """
    table, numbering = mdp.table, mdp.numbering
    leaves = table.ends & mdp.live[table.next_state]
    states = [*numbering.states, "end"] if leaves.any() else list(numbering.states)
    shape = len(numbering.actions), len(states), len(states)
    if (size := shape[0] * shape[1] * shape[2]) > MAX_ENTRIES:
        raise InputError(f"P would have {size:,} entries, and the limit is {MAX_ENTRIES:,}. Save it as .json.")
    pair = mdp.pair_of
    rows, columns = numbering.rows, numbering.columns[mdp.action]
    probabilities, rewards = np.zeros(shape), np.zeros((len(states), shape[0]))
    place = columns[pair], rows[mdp.state_of[pair]], np.where(leaves, len(states) - 1, rows[table.next_state])
    np.add.at(probabilities, place, table.probability)
    np.add.at(rewards, (place[1], place[0]), table.probability * table.reward)
    first, start = np.full(len(states), -1), np.zeros(len(states))
    first[rows[mdp.live]], start[rows] = columns[table.first_pair[:-1][mdp.live]], mdp.start
    action, state = np.nonzero(~probabilities.any(axis=2))
    live = first[state] >= 0
    probabilities[action[live], state[live]] = probabilities[first[state[live]], state[live]]
    rewards[state[live], action[live]] = rewards[state[live], first[state[live]]]
    probabilities[action[~live], state[~live], state[~live]] = 1
    about = {"start": start, "gamma": mdp.gamma, "states": states, "actions": numbering.actions}
    return {"P": probabilities, "R": rewards} | {name: np.array(value) for name, value in about.items()}


def npz_bytes(arrays: dict[str, np.ndarray]) -> bytes:
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, **arrays)
    return file.getvalue()


def _numbers(data: bytes) -> dict[str, Floats]:
    """The arrays P, R, start and gamma from the archive, keyed by their names in capitals."""
    arrays = {}
    with open_archive(data, 2 * MAX_BYTES) as archive:
        members = {member.upper().removesuffix(".NPY"): member for member in archive.namelist()}
        if missing := {"P", "R"} - set(members):
            raise InputError(f"there is no array {min(missing)}. Save with numpy.savez(path, P=P, R=R).")
        for name in members.keys() & {"P", "R", "START", "GAMMA"}:
            with archive.open(members[name]) as file:
                old = np.lib.format.read_magic(file) == (1, 0)
                header = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
                shape, _, kind = header(file)
                if kind.kind not in "biuf":
                    raise InputError(f"{name} holds objects or text. Save it as one dense array of numbers.")
                if np.prod(shape, dtype=float) > MAX_ENTRIES:
                    raise InputError(f"{name} has the shape {shape}, and the limit is {MAX_ENTRIES:,} entries.")
                file.seek(0)
                arrays[name] = np.asarray(np.lib.format.read_array(file, allow_pickle=False), float)
            if not np.isfinite(arrays[name]).all():
                raise InputError(f"{name} holds NaN or an infinity. Use finite numbers.")
    return arrays


def _entries(array: Any, action: Ints, state: Ints, target: Ints) -> Floats:
    if isinstance(array, np.ndarray):
        return np.asarray(array[action, state, target])
    return np.asarray(array.reshape((-1, array.shape[2])).tocsr()[action * array.shape[1] + state, target])


def _rewards(rewards: Any, shape: tuple[int, ...]) -> Any:
    """R in any of mdptoolbox's three shapes, broadcast to the shape of P."""
    actions, states, _ = shape
    if rewards.shape == shape:
        return rewards
    if rewards.shape not in ((states, actions), (states,), (states, 1)):
        raise InputError(
            f"R has the shape {rewards.shape}, and should have (states, actions) = {states, actions}, "
            f"(states,) = ({states},) or (actions, states, states) = {shape}."
        )
    return np.broadcast_to(rewards.reshape(states, -1).T[:, :, None], shape)


def _is_absorbing(state: Ints, target: Ints, reward: Floats) -> Flags:
    """Per state: whether every action stays there and pays nothing, which is how mdptoolbox marks a terminal state."""
    return np.asarray(np.bincount(state, (target != state) | (reward != 0)) == 0)


def _names(numbers: Ints) -> tuple[str, ...]:
    names = list(map(str, range(numbers.max(initial=0) + 1)))
    return tuple(map(names.__getitem__, numbers.tolist()))
