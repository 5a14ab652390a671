"""The short texts in which experience, starting tables and lists of states are typed."""

from collections.abc import Iterator, Sequence
from typing import Any

from rlsim.core.errors import InputError
from rlsim.files.reading import located
from rlsim.files.tables import csv_text
from rlsim.gui.widgets.slider import typed_number
from rlsim.mdp.table import MDP
from rlsim.runs.options import Options, Transition


def experience_text(experience: Sequence[Transition]) -> str:
    columns = "episode", "state", "action", "reward", "next_state"
    return csv_text(columns, ([getattr(step, column) for column in columns] for step in experience))


def table_text(options: Options) -> str:
    values = [f"{state} = {value}" for state, value in options.values.items()]
    q = [f"{state}: {action} = {value}" for state, row in options.q.items() for action, value in row.items()]
    return "\n".join(values + q)


def parse_table(text: str, mdp: MDP) -> dict[str, Any]:
    """The options `values` and `q`."""
    values: dict[str, float] = {}
    q: dict[str, dict[str, float]] = {}
    for place, line in _lines(text):
        with located(place):
            entry, equals, value = (part.strip() for part in line.rpartition("="))
            if not equals:
                raise InputError("write “state = value” or “state: action = value”.")
            state, colon, action = (part.strip() for part in entry.rpartition(":"))
            if colon and mdp.states.find(entry) is None:
                mdp.pair_named(mdp.state_named(state), action)
                q.setdefault(state, {})[action] = typed_number(value)
            else:
                mdp.state_named(entry)
                values[entry] = typed_number(value)
    return {"values": values, "q": q}


def parse_states(text: str, mdp: MDP) -> tuple[str, ...]:
    for place, line in _lines(text):
        with located(place):
            mdp.state_named(line)
    return tuple(dict.fromkeys(line for _, line in _lines(text)))


def _lines(text: str) -> Iterator[tuple[str, str]]:
    return ((f"line {number}", line.strip()) for number, line in enumerate(text.splitlines(), 1) if line.strip())
