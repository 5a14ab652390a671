"""A graph's rows as JSON, written a column at a time: a dictionary for each row takes many times as long."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from rlsim.files.json_text import ENTRY_SEPARATOR, compact_json, json_block, json_numbers

if TYPE_CHECKING:
    from rlsim.worlds.graph.transitions import Transitions

# Rows whose pieces are held at once.
_BATCH = 4096


def transitions_json(transitions: "Transitions") -> str:
    """One row a line, with what is left at its default left out."""
    numbered = transitions.numbered
    states, actions = (
        np.array(list(map(compact_json, names)), object) for names in (numbered.states, numbered.actions)
    )
    sources, actions, targets = '{"from": ' + states, ', "action": ' + actions, ', "to": ' + states

    def lines(rows: slice) -> str:
        p, reward = transitions.p[rows], transitions.reward[rows]
        columns = (
            sources[numbered.source[rows]].tolist(),
            actions[numbered.action[rows]].tolist(),
            targets[numbered.target[rows]].tolist(),
            [', "p": ' + text if value != 1 else "" for value, text in zip(p, json_numbers(p), strict=True)],
            [', "reward": ' + text if value != 0 else "" for value, text in zip(reward, _rewards(reward), strict=True)],
            [', "ends": true}' if ends else "}" for ends in transitions.ends[rows]],
        )
        return ENTRY_SEPARATOR.join(map("".join, zip(*columns, strict=True)))

    return json_block([lines(slice(first, first + _BATCH)) for first in range(0, len(transitions), _BATCH)], "[]")


def _rewards(rewards: Sequence[Any]) -> list[str]:
    if set(map(type, rewards)) <= {int, float}:
        return json_numbers(rewards)
    return [compact_json(each if isinstance(each, int | float) else each.model_dump(mode="json")) for each in rewards]
