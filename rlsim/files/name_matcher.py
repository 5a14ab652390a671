"""Names as a person types them, matched to a world's own: `(2, 0)` is `2,0`, `North` is `up`, `3.0` is `3`."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from math import prod
from typing import TypeVar

from rlsim.core.errors import InputError
from rlsim.mdp.table import MDP

Entry = TypeVar("Entry")

ARROWS = {"up": "↑", "right": "→", "down": "↓", "left": "←"}
ARROWS |= {"up-right": "↗", "down-right": "↘", "down-left": "↙", "up-left": "↖"}

# The direction of each character that people type for an arrow.
MOVE_SIGNS = {arrow: direction for direction, arrow in ARROWS.items()}
MOVE_SIGNS |= dict(zip("^>v<⬆➡⬇⬅▲▶▼◀", ["up", "right", "down", "left"] * 3, strict=True))

# What books and courses call the same actions.
_SYNONYMS = {arrow: direction for direction, arrow in ARROWS.items()}
_SYNONYMS |= {"north": "up", "east": "right", "south": "down", "west": "left", "stick": "stay", "stand": "stay"}

_NUMBER = re.compile(r"\s*(\d{1,18})(\.0*)?\s*")
_GYMNASIUM_HAND = re.compile(r"[(\[]?(\d\d?), *(\d\d?), *(0|1|False|True)[)\]]?")  # sum, card shown and usable ace


class NameMatcher:
    """A name that matches none of the world's, or several, comes back as it is, for the caller to refuse.

    Where the world's own names are not numbers, a number counts `world.states` or `world.actions`.
    """

    def __init__(self, mdp: MDP) -> None:
        self._mdp = mdp
        self._actions = _by_key(mdp.action_names) | {name: name for name in mdp.action_names}

    def state(self, name: str) -> str:
        if self._mdp.states.find(name) is not None:
            return name
        return self._numbered_state(name) or self._hand(name) or self._states.get(_key(name), name)

    def action(self, name: str) -> str:
        if (found := _NUMBER.fullmatch(name)) and (numbered := self._mdp.numbering.action(int(found[1]))):
            self._mdp.numbering.require_certain()
            return numbered
        spellings = name, _key(name), _key(_SYNONYMS.get(name.lower(), name))
        return next((self._actions[each] for each in spellings if each in self._actions), name)

    def by_state(self, named: Mapping[str, Entry]) -> dict[str, Entry]:
        """Cells that have a number but are no states, such as Gymnasium's cliff, are dropped."""
        if self._counts_from_one(named):
            raise InputError("this world has no state '1' by name, and numbers count its states from 0, not from 1.")
        if self._is_blackjack:  # Gymnasium also asks about hands under 12, and lists those that are bust
            named = {name: entry for name, entry in named.items() if not self._is_unplayed(self._hand(name))}
        entries, numbering = _rekeyed(named, self.state, "state"), self._mdp.numbering
        if len(numbering.states) == self._mdp.state_count:
            return entries
        return {name: entry for name, entry in entries.items() if not numbering.is_vacant(name)}

    def by_action(self, named: Mapping[str, Entry]) -> dict[str, Entry]:
        return _rekeyed(named, self.action, "action")

    def _counts_from_one(self, named: Mapping[str, object]) -> bool:
        """Whether the keys are 1 to n, where they would be read as numbers and so all be off by one."""
        in_a_row = len(named) > 2 and all(str(number + 1) in named for number in range(len(named)))
        return in_a_row and bool(self._mdp.live[0]) and self._mdp.numbering.state(0) is not None

    def _numbered_state(self, name: str) -> str | None:
        if not (found := _NUMBER.fullmatch(name)):
            return None
        number, numbering = int(found[1]), self._mdp.numbering
        if numbering.cells and len(numbering.states) <= number < prod(numbering.cells.shape):
            raise InputError(
                f"there is no state number {number}, since this map's {len(numbering.states)} states leave out walls "
                "and cliffs. To count every cell, as Gymnasium does, add --set number_every_cell=true."
            )
        return numbering.state(number)

    def _hand(self, name: str) -> str | None:
        """Our name for a state of Gymnasium's blackjack: `(14, 10, 0)` is `hard 14 vs 10`."""
        if not (self._is_blackjack and (found := _GYMNASIUM_HAND.fullmatch(name.strip()))):
            return None
        total, card, ace = found.groups()
        return f"{'soft' if ace in ('1', 'True') else 'hard'} {total} vs {'A' if card in ('1', '11') else card}"

    def _is_unplayed(self, hand: str | None) -> bool:
        return hand is not None and self._mdp.states.find(hand) is None

    @cached_property
    def _is_blackjack(self) -> bool:
        return self._mdp.states.find("soft 12 vs A") is not None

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
