"""Names as a person types them, matched to a world's own: `(2, 0)` is `2,0`, `North` is `up`, `3.0` is `3`."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import TypeVar

from rlsim.core.errors import InputError
from rlsim.mdp.table import MDP

Entry = TypeVar("Entry")

ARROWS = {"up": "↑", "right": "→", "down": "↓", "left": "←"}
ARROWS |= {"up-right": "↗", "down-right": "↘", "down-left": "↙", "up-left": "↖"}

# What books and courses call the same actions.
_SYNONYMS = {arrow: direction for direction, arrow in ARROWS.items()}
_SYNONYMS |= {"north": "up", "east": "right", "south": "down", "west": "left", "stick": "stay", "stand": "stay"}


class NameMatcher:
    """A name that matches none of the world's, or several, comes back as it is, for the caller to refuse."""

    def __init__(self, mdp: MDP) -> None:
        self._mdp = mdp
        self._actions = _by_key(mdp.action_names) | {name: name for name in mdp.action_names}

    def state(self, name: str) -> str:
        return name if self._mdp.states.find(name) is not None else self._states.get(_key(name), name)

    def action(self, name: str) -> str:
        spellings = name, _key(name), _key(_SYNONYMS.get(name.lower(), name))
        return next((self._actions[each] for each in spellings if each in self._actions), name)

    def by_state(self, named: Mapping[str, Entry]) -> dict[str, Entry]:
        return _rekeyed(named, self.state, "state")

    def by_action(self, named: Mapping[str, Entry]) -> dict[str, Entry]:
        return _rekeyed(named, self.action, "action")

    @cached_property
    def _states(self) -> dict[str, str]:
        return _by_key(self._mdp.states)


def _rekeyed(named: Mapping[str, Entry], spelt: Callable[[str], str], thing: str) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    for name, entry in named.items():
        if (own := spelt(name)) in entries:
            raise InputError(f"{thing} {own!r} is given twice. Remove one.")
        entries[own] = entry
    return entries


def _by_key(names: Iterable[str]) -> dict[str, str]:
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(_key(name), []).append(name)
    return {key: group[0] for key, group in groups.items() if len(group) == 1}


def _key(name: str) -> str:
    # The leading space keeps a key from being taken for a name. A gap between digits stays: 1_11 is not 11_1.
    return " " + re.sub(r"[()\[\]]|(?<!\d)[\s_]|[\s_](?!\d)|\.0*$", "", unicodedata.normalize("NFKC", name)).casefold()
