"""The policy file: a policy with its values, its world and where it came from."""

import json
from collections.abc import Mapping
from itertools import compress, pairwise
from operator import add
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import ConfigDict, Field

from rlsim.core.arrays import Floats, Ints
from rlsim.core.errors import InputError, error_location
from rlsim.core.model import FrozenModel
from rlsim.files.formats.values_and_policy import ResultTables
from rlsim.files.formats.world_file import world_text
from rlsim.files.formats.world_hash import WorldHash
from rlsim.files.importers.blackjack_chart import chart_policy
from rlsim.files.importers.saved_policies import NO_POLICY, policy_from_numbers, policy_from_text
from rlsim.files.importers.saved_tables import is_keyed_table, keyed_table
from rlsim.files.json_text import check_version, json_block, json_numbers, json_object, parse_json
from rlsim.files.name_matcher import NameMatcher
from rlsim.files.read import declares_format, read_bytes
from rlsim.files.tables.reader import DelimitedText, read_delimited, to_delimited
from rlsim.mdp.policies import NamedPolicy
from rlsim.mdp.table import MDP

VERSION = 1

Value = float | Literal["inf", "-inf"] | None  # null only where a run has diverged
PolicyDict = dict[str, str | dict[str, float]]

HEADINGS = {"state": ("s", "cell"), "action": ("a", "policy", "move"), "probability": ("p", "prob")}
_quoted = json.JSONEncoder(ensure_ascii=False).encode


class PolicyFile(FrozenModel):
    """A policy, by the names of states and actions. Only `policy` is needed."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    format: Literal["rlsim-policy"] = "rlsim-policy"
    version: Literal[1] = 1
    world: dict[str, Any] | None = Field(default=None, description="The world, as its own file holds it.")
    world_hash: WorldHash | None = Field(default=None, description="In the place of a world with too many rows.")
    source: dict[str, Any] = Field(default={}, description="The algorithm, its parameters, the seed and the length.")
    policy: dict[str, str | dict[str, float] | tuple[str, ...] | None] = Field(
        description="For each state that has actions: an action, actions with probabilities, or equally likely ones."
    )
    values: dict[str, Value] = Field(default={}, description="For each state, terminal ones too.")
    q: dict[str, dict[str, Value]] = Field(default={}, description="For each state, the value of each action.")
    ties: tuple[str, ...] = Field(default=(), description="The states that have several best actions.")
    unvisited: tuple[str, ...] = Field(default=(), description="The states whose action is a guess.")
    actions: tuple[str, ...] = Field(default=(), description="Of a linear method: the order of the rows of weights.")
    features: dict[str, Any] = Field(default={}, description="Of a linear method: their kind and its parameters.")
    weights: tuple[Any, ...] = Field(default=(), description="Of a linear method: what the values are made of.")
    network: tuple[Any, ...] = Field(default=(), description="In the place of `weights`: a network's layers.")
    critic: dict[str, Any] = Field(default={}, description="Of a policy gradient: the weights of its state values.")


def policy_text(answer: ResultTables, with_values: bool = True) -> str:
    """The text of a policy file. It is built a column at a time, which is many times quicker on a large world."""
    mdp = answer.mdp
    names = list(map(_quoted, mdp.states))
    keys = [name + ": " for name in names]
    live_keys = list(compress(keys, mdp.live))
    members = (
        {"format": '"rlsim-policy"', "version": str(VERSION)} | _world(answer) | {"source": _quoted(answer.source)}
    )
    members["policy"] = json_block(list(map(add, live_keys, _choices(mdp, answer.policy))))
    if with_values:
        members["values"] = json_block(list(map(add, keys, json_numbers(answer.values.tolist()))))
    if with_values and answer.q is not None:
        members["q"] = json_block(list(map(add, live_keys, _by_action(mdp, answer.q, np.arange(mdp.pair_count)))))
    members["ties"] = f"[{', '.join(compress(names, answer.tied))}]"
    members["unvisited"] = f"[{', '.join(compress(names, ~answer.known))}]"
    if with_values and answer.function:
        members |= {key: _quoted(value) for key, value in answer.function.data().items()}
    return json_object(members)


def read_policy(path: str | Path, mdp: MDP | None = None) -> PolicyDict:
    """Read a policy file or a table of states and actions. Given the world, names are matched to its spelling."""
    with error_location(path):
        return parse_policy(read_bytes(path), mdp)


def read_seed(path: str | Path) -> Any:
    """The seed that a policy file says that it was made with, if it does."""
    sheet = read_delimited(path)
    source = parse_json(sheet.text).get("source") if sheet.is_json else None
    return source.get("seed") if isinstance(source, dict) else None


def is_for_another_world(path: str | Path, mdp: MDP) -> bool:
    """Whether a policy file holds the hash of a world other than this one."""
    stored = parse_json(read_delimited(path).text).get("world_hash") if declares_format(path, "world_hash") else None
    return stored is not None and not WorldHash.checked(stored, "world_hash").matches(mdp)


def parse_policy(data: bytes | str, mdp: MDP | None = None) -> PolicyDict:
    """Forms that give numbers or a drawing in the place of names can be read only with their world."""
    sheet = to_delimited(data)
    if mdp is None:
        return _from_json(parse_json(sheet.text)) if sheet.is_json else _from_table(sheet)
    return match_policy_names(_any_policy(sheet, mdp), mdp)


def _any_policy(sheet: DelimitedText, mdp: MDP) -> NamedPolicy:
    if sheet.is_json:
        members = parse_json(sheet.text)
        if isinstance(listed := members.get("policy"), list):
            return policy_from_text(DelimitedText(json.dumps(listed, ensure_ascii=False)), mdp)
        return policy_from_numbers(keyed_table(members, mdp), mdp) if is_keyed_table(members) else _from_json(members)
    if (chart := chart_policy(sheet, mdp)) is not None:
        return chart
    return _from_table(sheet) if {"state", "action"} <= sheet.named(HEADINGS) else policy_from_text(sheet, mdp)


def policy_from_data(data: Any) -> PolicyDict:
    """Check the value of a file's "policy" key. A state may be given as null, as a terminal one often is."""
    if isinstance(data, Mapping):
        data = {_name(state): _name(each) if isinstance(each, np.integer) else each for state, each in data.items()}
    return {
        state: dict.fromkeys(choice, 1 / len(set(choice))) if isinstance(choice, tuple) else choice
        for state, choice in PolicyFile.checked({"policy": data}).policy.items()
        if choice
    }


def match_policy_names(policy: NamedPolicy, mdp: MDP) -> PolicyDict:
    """The policy in the world's own names. Terminal states, to which an argmax may give actions, are dropped."""
    spelling = NameMatcher(mdp)
    choices: PolicyDict = {}
    for state, choice in spelling.by_state(policy).items():
        if (found := mdp.states.find(state)) is None or mdp.live[found]:
            choices[state] = spelling.action(choice) if isinstance(choice, str) else spelling.by_action(choice)
    return choices


def _name(key: Any) -> str:
    """In Python a state may be a number, or a cell as a tuple."""
    return ",".join(map(str, key)) if isinstance(key, tuple) else str(key)


def _world(answer: ResultTables) -> dict[str, str]:
    if answer.mdp.why_no_table:  # the world is an environment in Python
        return {}
    if stored := WorldHash.in_place_of(answer.subject, answer.mdp):
        return {"world_hash": _quoted(stored.model_dump())}
    return {"world": world_text(answer.subject.model_copy(update={"opens_with": None})).rstrip().replace("\n", "\n  ")}


def _from_json(data: dict[str, Any]) -> PolicyDict:
    """The policy in a JSON file. Other keys are ignored, since a student may add a name."""
    check_version(data, VERSION)
    if isinstance(data.get("policy"), str) and "features" in data:
        raise InputError("this policy is for a continuous world, and has no action for any named state.")
    if "policy" not in data and not data.keys().isdisjoint(("format", "kind", "values", "q")):
        raise InputError('the key "policy" is missing. Write it as {"policy": {"STATE": "ACTION"}}.')
    return policy_from_data(data.get("policy", data))


def _from_table(sheet: DelimitedText) -> PolicyDict:
    if len(sheet.named(HEADINGS)) < 2:
        raise InputError(NO_POLICY)
    table = sheet.columns(HEADINGS, ["probability"]).rows_with("action")
    probabilities: dict[str, dict[str, float]] = {}
    rows = zip(table.names("state"), table.names("action"), table.numbers("probability", 1.0).tolist(), strict=True)
    for row, (state, action, probability) in enumerate(rows):
        if action in probabilities.setdefault(state, {}):
            raise InputError(f"{table.place(row)}: state {state!r}, action {action!r} is given twice. Remove one.")
        probabilities[state][action] = probability
    return dict(probabilities)


def _choices(mdp: MDP, policy: Floats) -> list[str]:
    """For each state that has actions, its one action or else the probabilities."""
    taken = np.flatnonzero(policy > 0)
    _, first, counts = np.unique(mdp.state_of[taken], return_index=True, return_counts=True)
    choices = np.array(list(map(_quoted, mdp.action_names)), object)[mdp.action[taken[first]]]
    choices[counts > 1] = _by_action(mdp, policy, taken[np.repeat(counts > 1, counts)])
    return list(choices)


def _by_action(mdp: MDP, per_pair: Floats, pairs: Ints) -> list[str]:
    """One JSON object for each state among these pairs."""
    keys = [_quoted(name) + ": " for name in mdp.action_names]
    entries = list(map(add, map(keys.__getitem__, mdp.action[pairs].tolist()), json_numbers(per_pair[pairs].tolist())))
    bounds = [*np.flatnonzero(np.diff(mdp.state_of[pairs], prepend=-1)).tolist(), len(entries)]
    return [f"{{{', '.join(entries[first:end])}}}" for first, end in pairwise(bounds)]
