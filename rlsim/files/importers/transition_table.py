"""A table with one row for each transition, or for each step that was logged, as a graph."""

import re
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any
from unicodedata import normalize

import numpy as np

from rlsim.core.errors import InputError
from rlsim.core.phrases import count_phrase, list_phrase
from rlsim.files.importers.map_symbols import USUAL
from rlsim.files.importers.reading import NO_READING, SKIP, FileParts, OpenQuestion, Reading
from rlsim.files.number_parser import looks_like_number, parse_number
from rlsim.files.read import ImportResult
from rlsim.files.tables.reader import DelimitedText, Header, TableColumns
from rlsim.worlds.graph import Graph
from rlsim.worlds.graph.transitions import Transitions

STEP_HEADINGS = {
    "episode": ("ep", "trial", "trajectory"),
    "state": ("s", "from", "from_state", "source", "current_state", "observation", "obs"),
    "action": ("a", "move"),
    "reward": ("r", "rewards"),
    "next_state": (
        *("s'", "sp", "s2", "s_prime", "s_next", "next_s", "state'", "new_state", "next"),
        *("to", "to_state", "target", "next_obs", "next_observation"),
    ),
}
_HEADINGS = STEP_HEADINGS | {"probability": ("p", "prob", "chance"), "ends": ("done", "terminal", "terminated")}
_NEEDED = ("state", "action", "next_state")
_END = "end"  # the next state of a logged step that has none
_NO_DIFFERENCE = re.compile(r"(?<=,) +|\.0?$")
_AS_SAVETXT_WRITES = re.compile(r"-?\d(\.\d+)?[eE][+-]\d\d")
_SWITCHES: dict[object, bool] = {"true": True, "yes": True, 1: True, "false": False, "no": False, 0: False, "": False}


def is_transition_table(sheet: DelimitedText) -> bool:
    """Whether a line names two of our columns, or is a row of words above a full row of the same length."""
    header = sheet.header(_HEADINGS)
    if len(header.names - {"ends"}) >= 2:
        return header.separator != " " or (header.fits and 2 * len(header.names) > len(header.cells))
    words = [cell for cell in header.cells if re.search(r"[^\W\d]{2}", cell) and cell.strip().lower() not in USUAL]
    if not header.fits or header.separator == " " or len(header.cells) < 3 or len(words) < 2:
        return False
    below = next((cells for line, cells in sheet.rows(header.separator) if line > header.line and cells), [""])
    return all(map(str.strip, below))


def import_transition_table(sheet: DelimitedText, reading: Reading = NO_READING) -> ImportResult:
    found = sheet.header(_HEADINGS)
    header = _renamed(sheet, found, reading.columns) if reading.columns else found
    pairs = zip(found.cells, header.named, strict=True)
    parts = FileParts(columns=tuple((cell.strip(), name or SKIP) for cell, name in pairs))
    _check_columns(header, parts, reading)
    table = sheet.columns_under(header)
    transitions = _transitions(table, reading.estimate)
    numbered = transitions.numbered
    keys: dict[str, Any] = {"terminal": numbered.states[numbered.source.max() + 1 :]}  # sources are numbered first
    states = count_phrase(len(numbered.states), "state")
    if reading.estimate:
        keys |= {"transitions": _estimated(transitions), "start": _first_states(table, transitions)}
        fewest = count_phrase(int(np.bincount(numbered.pair).min()), "step")
        summary = f"Estimated from {count_phrase(len(table), 'step')} between {states}."
        summary += f" The least tried action of a state has {fewest}."
    elif "probability" in table.cells or len(numbered.first_row) == len(table):
        keys["transitions"] = transitions
        summary = f"Read as {count_phrase(len(table), 'transition')} between {states}."
    else:
        row = int(np.argmax(numbered.first_row[numbered.pair] != np.arange(len(table))))
        cause = f"{table.place(row)} repeats state {transitions.source[row]!r:.60} and action "
        cause += f"{transitions.action[row]!r:.60}, and there is no column of probabilities."
        raise OpenQuestion(cause, parts, "If the rows are logged steps, add --estimate.", Reading(estimate=True))
    remarks = [] if "reward" in table.cells else ["There is no reward column, so every reward is 0."]
    if reading.columns:
        role = "the headings" if header.line == found.line else "the first row"
        remarks.append(f"Line {found.line} is read as {role}.")
    elif table.others:
        remarks.append(f"Columns left out: {list_phrase(table.others)}.")
    graph, describe = Graph.checked(keys), partial(_describe, summary, remarks)
    return ImportResult(graph, describe(graph), parts=parts, describe=describe)


def _describe(summary: str, remarks: list[str], graph: Graph) -> str:
    ends = f"Terminal, having no rows: {list_phrase(graph.terminal)}." if graph.terminal else "No state is terminal."
    starts = list_phrase([name for name, p in graph.start_probabilities().items() if p]) or "any state that has rows"
    return " ".join([summary, ends, f"An episode starts in {starts}.", *remarks])


def _renamed(sheet: DelimitedText, header: Header, columns: tuple[str, ...]) -> Header:
    """The header with the user's names. A table may have no headings, and then its rows begin with this line."""
    if len(columns) != len(header.cells):
        parts = FileParts(columns=tuple((cell.strip(), SKIP) for cell in header.cells))
        cause = f"line {header.line} has {count_phrase(len(header.cells), 'column')}, not {len(columns)}."
        raise OpenQuestion(cause, parts, f"Give --columns a name for each, with {SKIP} for one to leave out.")
    cells = dict(zip(columns, map(str.strip, header.cells), strict=True))
    if numbers := [cells[name] for name in ("probability", "reward") if name in cells]:
        has_headings = not all(not cell or looks_like_number(cell) for cell in numbers)
    else:  # a heading does not come again, as a state or an action does
        rows = (row for line, row in sheet.rows(header.separator) if line > header.line)
        first = {cells.get(name) for name in _NEEDED}
        has_headings = not any(first.intersection(row) for row in rows)
    # pandas heads a table that has no names with the numbers of its columns.
    numbered = [cell for cell in header.cells if cell]
    has_headings |= not header.cells[0] and numbered == list(map(str, range(len(numbered))))
    named = ["" if name == SKIP else name for name in columns]
    if has_headings:
        return header._replace(named=named)
    return Header(header.separator, header.line - 1, [""] * len(named), named)


def _check_columns(header: Header, parts: FileParts, reading: Reading) -> None:
    """Ask about columns that are missing, or that do not suit this kind of table."""
    unnamed = [heading for heading, name in parts.columns if heading and name == SKIP]
    missing = [name for name in _NEEDED if name not in header.names]
    if not missing and "reward" not in header.names and unnamed and not reading.columns:
        missing = ["reward"]
    offers = iter([*missing, *(name for name in ("probability", "reward") if name not in {*header.names, *missing})])
    example = ",".join(next(offers, SKIP) if heading and name == SKIP else name for heading, name in parts.columns)
    advice = f"Name its columns in order, with {SKIP} for one to leave out, for example by adding: --columns {example}"
    if missing:
        others = f", but there is {list_phrase(unnamed)}" if unnamed else ""
        advice = advice if unnamed else f"Add one, or begin with the line: {','.join(_NEEDED)},probability,reward"
        likely = Reading(columns=tuple(example.split(","))) if unnamed and not reading.columns else NO_READING
        raise OpenQuestion(f"there is no column {missing[0]!r}{others}.", parts, advice, likely)
    if twice := [name for name in header.named if name and header.named.count(name) > 1]:
        raise OpenQuestion(f"two columns are the {twice[0]}.", parts, advice)
    if reading.estimate and "probability" in header.names:
        raise OpenQuestion("it has probabilities, so its rows are no logged steps.", parts, "Leave out --estimate.")
    if "episode" in header.names and not reading.estimate:
        advice = "Add --estimate for the world that its steps suggest, or give it to --experience."
        raise OpenQuestion(
            "it has an episode column, so it is experience and no world.", parts, advice, Reading(estimate=True)
        )


def _transitions(table: TableColumns, logged: bool) -> Transitions:
    if logged and {"episode", "ends"} & table.cells.keys():
        table.cells["next_state"] = [cell.strip() or _END for cell in table.cells["next_state"]]
    sources, actions, targets = (tuple(table.names(column)) for column in _NEEDED)
    # Without a probability column every outcome is certain. If there is one, an empty cell is refused.
    probabilities = tuple(table.numbers("probability", None if "probability" in table.cells else 1.0).tolist())
    rewards = tuple(table.numbers("reward", 0.0, beside="probability").tolist())
    return _in_one_spelling(Transitions(sources, actions, targets, probabilities, rewards, _ends(table)))


def _estimated(steps: Transitions) -> Transitions:
    """The maximum-likelihood model: each outcome has its share of the action's steps, and their mean reward."""
    numbered = steps.numbered
    outcome = (numbered.pair * len(numbered.states) + numbered.target) * 2 + np.array(steps.ends)
    _, first, which, counts = np.unique(outcome, return_index=True, return_inverse=True, return_counts=True)
    probabilities = counts / np.bincount(numbered.pair)[numbered.pair[first]]
    rewards = np.bincount(which, np.array(steps.reward, float)) / counts
    source, action, target, _, _, ends = (tuple(map(column.__getitem__, first.tolist())) for column in steps.columns)
    return Transitions(source, action, target, tuple(probabilities.tolist()), tuple(rewards.tolist()), ends)


def _first_states(table: TableColumns, steps: Transitions) -> dict[str, float] | None:
    """How often an episode began in each state, if the log has episodes."""
    if "episode" not in table.cells:
        return None
    firsts = dict(zip(reversed(table.names("episode")), reversed(steps.source), strict=True))
    return {state: count / len(firsts) for state, count in Counter(firsts.values()).items()}


def _ends(table: TableColumns) -> tuple[bool, ...]:
    cells = table.cells.get("ends", [""] * len(table))
    switches = {
        cell: _SWITCHES.get(cell.strip().lower(), _SWITCHES.get(parse_number(cell))) for cell in dict.fromkeys(cells)
    }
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
    plain = [f"{float(name):.15g}" if _AS_SAVETXT_WRITES.fullmatch(name) else name for name in names]
    keys = (_NO_DIFFERENCE.sub("", normalize("NFKC", name).casefold()) if len(name) > 1 else name for name in plain)
    spellings = map(first.setdefault, keys, plain)
    return {name: spelling for name, spelling in zip(names, spellings, strict=True) if spelling != name}
