"""A blackjack strategy chart, with a row for each of the player's hands and a column for each card of the dealer's."""

import re

from rlsim.core.errors import InputError
from rlsim.files.importers.saved_tables import without_trailing_separators
from rlsim.files.tables.reader import SEPARATORS, DelimitedText
from rlsim.mdp.table import MDP

_CARDS = {str(card): str(card) for card in range(2, 11)} | dict.fromkeys(("a", "ace", "1", "11"), "A") | {"t": "10"}
# What a cell may say: the actions in order of preference. An empty name is one that rlsim's blackjack never offers.
_WORDS = {
    **dict.fromkeys(("h", "hit"), ("hit",)),
    **dict.fromkeys(("s", "stand", "stay", "stick"), ("stay",)),
    **dict.fromkeys(("d", "dd", "double", "double down"), ("double",)),
    **dict.fromkeys(("r", "sr", "su", "sur", "surrender"), ("",)),
    **{"dh": ("double", "hit"), "ds": ("double", "stay"), "rh": ("", "hit"), "rs": ("", "stay")},
}
_PAIR = re.compile(r"([2-9at]|10)\W*\1|.*pair.*")
_SOFT = re.compile(r"a(?:ce)?\W*([2-9t]|10)")
_TOTALS = re.compile(r"(hard|soft|h|s)?\W*?([<≤>≥]?)\W*(\d\d?)\s*(?:(?:[-–]|to)\s*(\d\d?)|([+-]))?")


def chart_policy(sheet: DelimitedText, mdp: MDP) -> dict[str, str] | None:
    """The policy of a chart, or None if this is no chart or the world is not blackjack."""
    if mdp.states.find("soft 12 vs A") is None:
        return None
    for separator in SEPARATORS + " ":
        lines = {line: [cell.strip().lower() for cell in cells] for line, cells in sheet.rows(separator)}
        rows = list(zip(lines, without_trailing_separators(list(lines.values())), strict=True))
        if any(_dealer_cards(cells) for _, cells in rows):
            # Charts leave out the hands on which there is nothing to decide.
            obvious = {"soft 12": "hit", "soft 21": "stay", "hard 21": "stay"}
            policy = {f"{hand} vs {card}": action for hand, action in obvious.items() for card in _CARDS.values()}
            return policy | _chart(rows, mdp)
    return None


def _dealer_cards(cells: list[str]) -> list[str]:
    """The ten cards that head the columns, if this line is a heading."""
    cards = [_CARDS.get(cell, "") for cell in cells[-10:]]
    return cards if len(set(cards) - {""}) == 10 else []


def _chart(rows: list[tuple[int, list[str]]], mdp: MDP) -> dict[str, str]:
    policy: dict[str, str] = {}
    cards, section = list[str](), ""
    for line, cells in rows:
        if _dealer_cards(cells) or sum(map(bool, cells)) < 10:
            cards = _dealer_cards(cells) or cards
            kinds = re.findall("hard|soft|pair", " ".join(cells))
            section = kinds[0] if len(kinds) == 1 else section
            continue
        for hand in _hands(" ".join(cells[:-10]), section, line) if cards else ():
            for card, cell in zip(cards, cells[-10:], strict=True):
                if mdp.states.find(state := f"{hand} vs {card}") is None:  # under 12, where doubling is off
                    continue
                action = _action(cell, mdp, line)
                if policy.setdefault(state, action) != action:
                    raise InputError(f"line {line}: {hand} has another row above. Write soft hands as A,2 to A,9.")
    return policy


def _hands(label: str, section: str, line: int) -> list[str]:
    """The hands of a row such as 12, 13-16, 17+, soft 18 or A,7. A pair has none, since hands are never split."""
    if section == "pair" or _PAIR.fullmatch(label) or label in ("bj", "blackjack"):
        return []
    if soft := _SOFT.fullmatch(label):
        return [f"soft {11 + int(_CARDS[soft[1]])}"]
    if not (found := _TOTALS.fullmatch(label)):
        raise InputError(f"line {line}: {label!r:.60} is no hand. Write it as 12, 13-16, 17+, A,7 or soft 18.")
    kind, bound, total, last, tail = found.groups()
    low = 4 if bound in ("<", "≤") or tail == "-" else int(total) + (bound == ">")
    high = 21 if bound in (">", "≥") or tail == "+" else int(last or total) - (bound == "<")
    name = "soft" if (kind or section).startswith("s") else "hard"
    return [f"{name} {each}" for each in range(low, high + 1)]


def _action(cell: str, mdp: MDP, line: int) -> str:
    """The first of a cell's actions that the rules allow. Failing that, charts mean a hit."""
    words = [word.strip() for word in cell.split("/")]
    if not all(word in _WORDS for word in words):
        raise InputError(f"line {line}: {cell!r:.60} is no action. Write H, S or D, or two of them as in D/S.")
    return next((action for word in words for action in _WORDS[word] if action in mdp.action_names), "hit")
