"""The short texts in which experience, starting tables and lists of states are typed."""

from collections.abc import Iterator, Sequence
from itertools import compress

from rlsim.core.errors import located
from rlsim.files.cells import csv_text
from rlsim.mdp.table import MDP
from rlsim.runs.options import Options, Transition

_MOST_LISTED = 400


def experience_text(experience: Sequence[Transition]) -> str:
    columns = "episode", "state", "action", "reward", "next_state"
    return csv_text(columns, ([getattr(step, column) for column in columns] for step in experience))


def table_text(options: Options, mdp: MDP, by_action: bool) -> str:
    """What is given so far. In a small world the other entries are listed too, to be filled in."""
    small = mdp.pair_count <= _MOST_LISTED
    if options.q or (by_action and not options.values):
        pairs = [(mdp.states[mdp.state_of[pair]], mdp.action_name(pair)) for pair in range(mdp.pair_count * small)]
        q = {(state, action): value for state, row in options.q.items() for action, value in row.items()}
        entries: dict[tuple[str, str], float | str] = {**dict.fromkeys(pairs, ""), **q}
        return csv_text(("state", "action", "q"), ([*pair, value] for pair, value in entries.items()))
    states = compress(mdp.states, mdp.live) if small else ()
    values: dict[str, float | str] = {**dict.fromkeys(states, ""), **options.values}
    return csv_text(("state", "value"), map(list, values.items()))


def has_entries(text: str) -> bool:
    """Whether a table has anything under its header but rows that are left to be filled in."""
    return text.lstrip().startswith("{") or any(not line.endswith(",") for _, line in list(_lines(text))[1:])


def parse_states(text: str, mdp: MDP) -> tuple[str, ...]:
    for place, line in _lines(text):
        with located(place):
            mdp.state_named(line)
    return tuple(dict.fromkeys(line for _, line in _lines(text)))


def _lines(text: str) -> Iterator[tuple[str, str]]:
    return ((f"line {number}", line.strip()) for number, line in enumerate(text.splitlines(), 1) if line.strip())
