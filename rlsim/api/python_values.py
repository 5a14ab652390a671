"""Policies, tables and experience that are given as Python values: dictionaries, arrays, results and DataFrames."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from rlsim.api.display.state_mapping import PolicyMapping, QMapping, ValueMapping
from rlsim.api.result import Result
from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError, error_location
from rlsim.core.names import name_of
from rlsim.files.formats.policy_file import PolicyDict, match_policy_names, parse_policy, policy_from_data
from rlsim.files.importers.experience import experience_from_rows, parse_experience
from rlsim.files.importers.initial_values import InitialValues, initial_values_from_data, parse_initial_values
from rlsim.files.importers.python_objects import frame_text, is_frame
from rlsim.files.name_matcher import NameMatcher
from rlsim.mdp.arrays import policy_from_array, tables_from_array
from rlsim.mdp.policies import named_policy
from rlsim.mdp.table import MDP
from rlsim.runs.options import TypedTransition


def is_array(value: Any) -> bool:
    """Whether it is numbers in the order of `world.states`, with no names."""
    if is_frame(value):
        return not any(isinstance(label, str) for label in value.columns)
    return isinstance(value, list | tuple | np.ndarray)


def array_policy(array: Any, mdp: MDP) -> Floats:
    with error_location("policy"):
        policy = policy_from_array(mdp, array)
        mdp.numbering.require_certain()
    return policy


def python_policy(policy: Any, mdp: MDP) -> PolicyDict:
    """A policy in the world's own names."""
    policy = _plain(policy.policy if isinstance(policy, Result) else policy, mdp)
    if isinstance(policy, QMapping):
        policy = PolicyMapping(policy.mdp, policy_from_array(policy.mdp, policy.array))
    if is_array(policy):
        return named_policy(mdp, array_policy(policy, mdp))
    if is_frame(policy):
        return parse_policy(frame_text(policy), mdp)
    if not isinstance(policy, Mapping):
        raise InputError(f"a policy is a path, a result, an array, or actions by state, not {policy!r:.60}.")
    choices = {name_of(state): _choice(choice, mdp) for state, choice in policy.items()}
    return match_policy_names(policy_from_data(choices), mdp)


def python_table(table: Any, mdp: MDP) -> InitialValues:
    """Starting values in the world's own names."""
    if isinstance(table, Result):
        table = {"values": table.values} | ({"q": table.q} if table.q is not None else {})
    elif isinstance(table, ValueMapping | QMapping):
        table = {"q" if isinstance(table, QMapping) else "values": table}
    with error_location("table"):
        if is_array(table := _plain(table, mdp)):
            table = _array_table(table, mdp)
        elif is_frame(table):
            return parse_initial_values(frame_text(table), mdp)
        elif isinstance(table, Mapping):
            table = {key: _named_table(key, _plain(part, mdp), mdp) for key, part in table.items()}
        else:
            raise InputError(f'should be a path, an array, {{"values": …}} or {{"q": …}}, not {table!r:.60}.')
        return initial_values_from_data(table, mdp)


def python_experience(rows: Any, mdp: MDP) -> tuple[TypedTransition, ...]:
    if is_frame(rows):
        with error_location("experience"):
            return parse_experience(frame_text(rows), mdp)
    if not isinstance(rows, Iterable) or isinstance(rows, Mapping):
        raise InputError(f"experience: should be a path, a DataFrame or a list of steps, not {rows!r:.60}.")
    return experience_from_rows(map(_named_step, rows), mdp)


def state_names(states: Any, mdp: MDP) -> list[str]:
    """A list of states in the world's own names. One state may stand alone, as a name, a number or a tuple."""
    if not isinstance(states, Iterable) or isinstance(states, str) or _is_one_state(states, mdp):
        states = [] if states is None else [states]
    matcher = NameMatcher(mdp)
    names = (name_of(tuple(state) if isinstance(state, list | np.ndarray) else state) for state in states)
    return [mdp.states[mdp.state_named(matcher.state(name))] for name in names]


def _is_one_state(value: Any, mdp: MDP) -> bool:
    return isinstance(value, tuple) and len(value) > 1 and mdp.states.find(name_of(value)) is not None


def _plain(value: Any, mdp: MDP) -> Any:
    """A pandas Series as a dictionary, and a dictionary with an array for each state as one array."""
    if hasattr(value, "to_dict") and not is_frame(value):
        return value.to_numpy() if value.index.tolist() == list(range(len(value))) else value.to_dict()
    if not (isinstance(value, dict) and value and all(isinstance(row, np.ndarray) for row in value.values())):
        return value
    if value.keys() <= InitialValues.model_fields.keys():
        return value
    rows = NameMatcher(mdp).by_state({name_of(state): row for state, row in value.items()})
    absent = value.default_factory() if isinstance(value, defaultdict) and value.default_factory else None
    for name in rows:
        mdp.state_named(name)
    if absent is None and (missing := [name for name in np.array(list(mdp.states))[mdp.live] if name not in rows]):
        raise InputError(f"there is no row for state {str(missing[0])!r}. Add one for each state that has actions.")
    return [
        rows.get(name, np.zeros(len(mdp.action_names)) if absent is None else absent) for name in mdp.numbering.states
    ]


def _choice(choice: Any, mdp: MDP) -> Any:
    """An action, actions with probabilities, or a list of equally likely ones. An action may be a tuple."""
    if isinstance(choice, Mapping):
        return {name_of(action): probability for action, probability in choice.items()}
    if isinstance(choice, list | tuple | set) and name_of(choice) not in mdp.action_names:
        return list(map(name_of, choice))
    return choice if choice is None or isinstance(choice, str) else name_of(choice)


def _array_table(array: Any, mdp: MDP) -> dict[str, Any]:
    if "q" in (tables := tables_from_array(mdp, array)):
        mdp.numbering.require_certain()
    return tables


def _named_table(key: str, part: Any, mdp: MDP) -> Any:
    if not is_array(part):
        return _with_named_keys(part)
    if key not in (tables := _array_table(part, mdp)):
        raise InputError(f"{key}: an array of this shape is {next(iter(tables))!r}. Give it under that key.")
    return tables[key]


def _with_named_keys(value: Any) -> Any:
    return (
        {name_of(key): _with_named_keys(each) for key, each in value.items()} if isinstance(value, Mapping) else value
    )


def _named_step(row: Any) -> Any:
    if isinstance(row, Mapping):
        return dict(zip(row, _named_step(list(row.values())), strict=True))
    if not isinstance(row, Iterable) or isinstance(row, str):
        raise InputError(f"a step is (episode, state, action, reward, next state), not {row!r:.60}.")
    return [cell if cell is None or isinstance(cell, str) else _named_cell(cell) for cell in row]


def _named_cell(cell: Any) -> Any:
    """Numbers stay numbers, since a reward of −1 as text would be taken for a formula."""
    return cell.item() if isinstance(cell, np.generic) else cell if isinstance(cell, int | float) else name_of(cell)
