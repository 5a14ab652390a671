"""A world's own features as lines of text: `A: 1 0`, or for one action `A, left: 1 0`."""

import re
from dataclasses import replace

from rlsim.core.errors import InputError, error_location
from rlsim.mdp.table import MDP
from rlsim.mdp.typed_features import feature_rows, partial_vectors, typed_by_action

TypedTable = dict[str, list[float] | dict[str, list[float]]]

MAX_TYPED_LINES = 5_000


def features_text(mdp: MDP, by_action: bool) -> str:
    """A line for each state that has actions, or for each of those actions, with any numbers that it has now."""
    if (mdp.pair_count if by_action else mdp.live.sum()) > MAX_TYPED_LINES:
        raise InputError(f"this world would need over {MAX_TYPED_LINES:,} lines. Choose groups or tiles for it.")
    lines = []
    for state, name in enumerate(mdp.states):
        actions = mdp.actions_of(state)
        vectors = partial_vectors(mdp.typed_features.get(name) or {}, actions)
        for action, vector in zip(actions if by_action else actions[:1], vectors, strict=False):
            numbers = " ".join(repr(float(number)).removesuffix(".0") for number in vector)
            lines.append(f"{name}, {action}: {numbers}" if by_action else f"{name}: {numbers}")
    return "\n".join(lines)


def is_typed_by_action(mdp: MDP) -> bool:
    return bool(mdp.typed_features) and typed_by_action(mdp)


def parse_features(text: str, mdp: MDP, whole: bool = True) -> TypedTable:
    """As a world file holds them. Text with no numbers gives none, and any other must be `whole`."""
    table: TypedTable = {}
    for number, line in enumerate(text.splitlines(), 1):
        with error_location(f"line {number}"):
            head, colon, tail = line.rpartition(":")
            if line.strip() and not colon:
                raise InputError("write a state, a colon and its numbers, as in A: 1 0.")
            if vector := _numbers(tail):
                _enter(table, *_place(head.strip(), mdp), vector)
    if table and whole:
        feature_rows(replace(mdp, typed_features=table))  # which names whatever is missing
    return table


def _numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in re.findall(r"[^\s,;()\[\]]+", text.replace("−", "-"))]
    except ValueError:
        raise InputError(f"the features should be numbers, not {text.strip()!r:.60}.") from None


def _place(head: str, mdp: MDP) -> tuple[str, str | None]:
    """The state, and the action if there is one. A name may itself hold commas."""
    if mdp.states.find(head) is None:
        for comma in reversed([match.start() for match in re.finditer(",", head)][:64]):
            if (state := mdp.states.find(head[:comma].strip())) is not None:
                return mdp.states[state], mdp.action_name(mdp.pair_named(state, head[comma + 1 :].strip()))
    if not mdp.live[state := mdp.state_named(head)]:
        raise InputError(f"{head!r:.60} is terminal, so its features are always 0. Leave it out.")
    return mdp.states[state], None


def _enter(table: TypedTable, state: str, action: str | None, vector: list[float]) -> None:
    earlier = table.get(state, {})
    if earlier and (action is None or isinstance(earlier, list) or action in earlier):
        raise InputError(f"an earlier line gives features to {state!r:.60} too. Keep one of them.")
    table[state] = vector if action is None else {**dict(earlier), action: vector}  # type: ignore[arg-type]
