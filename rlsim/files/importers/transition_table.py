"""A table with one row for each transition, as a graph."""

import re
from dataclasses import replace
from unicodedata import normalize

from rlsim.core.errors import InputError
from rlsim.core.phrases import count_phrase, list_phrase
from rlsim.files.read import ImportResult
from rlsim.files.tables.reader import DelimitedText, TableColumns
from rlsim.worlds.graph import Graph
from rlsim.worlds.graph.transitions import Transitions

STEP_HEADINGS = {
    "state": ("s", "from", "from_state", "source", "current_state", "observation", "obs"),
    "action": ("a", "move"),
    "next_state": ("s'", "to", "to_state", "next", "target", "new_state", "state'", "s_next", "next_s", "next_obs"),
    "reward": ("r", "rewards"),
}
_HEADINGS = STEP_HEADINGS | {"probability": ("p", "prob", "chance"), "ends": ("done", "terminal", "terminated")}
_OPTIONAL = ("probability", "reward", "ends")
_NO_DIFFERENCE = re.compile(r"(?<=,) +|\.0?$")
_SWITCHES = dict.fromkeys(("true", "yes", "1"), True) | dict.fromkeys(("false", "no", "0", ""), False)


def is_transition_table(sheet: DelimitedText) -> bool:
    """Whether it has at least two of the headings, so that a misspelt third is reported as a missing column."""
    return len(sheet.named(_HEADINGS) - {"ends"}) >= 2


def import_transition_table(sheet: DelimitedText) -> ImportResult:
    if sheet.named({"episode": ()} | STEP_HEADINGS) >= {"episode", "state"}:
        raise InputError("it has an episode column, so it is experience and no world. Give it to --experience.")
    table = sheet.columns(_HEADINGS, _OPTIONAL)
    if "reward" not in table.cells and table.others:
        raise InputError(
            f"there is no column 'reward', but there is {list_phrase(table.others)}. "
            "Rename the column that holds the rewards, or add one of zeros."
        )
    sources, actions, targets = (tuple(table.names(column)) for column in ("state", "action", "next_state"))
    # Without a probability column every outcome is certain. If there is one, an empty cell is refused.
    probabilities = tuple(table.numbers("probability", None if "probability" in table.cells else 1.0).tolist())
    rewards = tuple(table.numbers("reward", 0.0, beside="probability").tolist())
    transitions = _in_one_spelling(Transitions(sources, actions, targets, probabilities, rewards, _ends(table)))
    numbered = transitions.numbered
    terminal = numbered.states[numbered.source.max() + 1 :]  # sources are numbered first
    notes = [f"Read as {count_phrase(len(table), 'transition')} between {count_phrase(len(numbered.states), 'state')}."]
    notes.append(f"Terminal, having no rows: {list_phrase(terminal)}." if terminal else "No state is terminal.")
    notes.append("An episode starts in any state that has rows.")
    if "reward" not in table.cells:
        notes.append("There is no reward column, so every reward is 0.")
    if table.others:
        notes.append(f"Columns left out: {list_phrase(table.others)}.")
    return ImportResult(Graph.checked({"transitions": transitions, "terminal": terminal}), " ".join(notes))


def _ends(table: TableColumns) -> tuple[bool, ...]:
    cells = table.cells.get("ends", [""] * len(table))
    switches = {cell: _SWITCHES.get(cell.strip().lower()) for cell in dict.fromkeys(cells)}
    if unknown := [cell for cell, switch in switches.items() if switch is None]:
        raise InputError(f"{table.place(cells.index(unknown[0]))}: write true or false, not {unknown[0]!r:.60}.")
    return tuple(map(bool, map(switches.get, cells)))


def _in_one_spelling(transitions: Transitions) -> Transitions:
    """Merge spellings such as `Working` and `working`, or `2` and `2.0`, into the first. Single letters keep their
    case."""
    states, actions = _respellings(transitions.numbered.states), _respellings(transitions.numbered.actions)
    if not (states or actions):
        return transitions
    return replace(
        transitions,
        source=tuple(map(states.get, transitions.source, transitions.source)),
        action=tuple(map(actions.get, transitions.action, transitions.action)),
        target=tuple(map(states.get, transitions.target, transitions.target)),
    )


def _respellings(names: list[str]) -> dict[str, str]:
    first: dict[str, str] = {}
    keys = (_NO_DIFFERENCE.sub("", normalize("NFKC", name).casefold()) if len(name) > 1 else name for name in names)
    return {name: first[key] for name, key in zip(names, keys, strict=True) if first.setdefault(key, name) != name}
