"""Keys as this system has them. The code and the manual name them as on Windows and Linux.

On a Mac, Qt already takes Ctrl to mean ⌘, and Alt to mean ⌥.
"""

import re
import sys

ON_MAC = sys.platform == "darwin"

# A Mac keeps these for itself: ⌘M minimises, and ⌘. cancels.
_TAKEN = {"Ctrl+M": "Ctrl+L", "Ctrl+Shift+M": "Ctrl+Shift+L", "Ctrl+.": "Ctrl+Alt+."}
# These need fn on a Mac's own keyboard. They still work, since clickers and full keyboards send them.
_AWKWARD = {
    "F1": "Ctrl+/",
    "F4": "Ctrl+Alt+E",
    "F5": "Ctrl+Alt+P",
    "F6": "Ctrl+Alt+A",
    "F8": "Ctrl+Alt+R",
    "Ctrl+PgUp": "Ctrl+[",
    "Ctrl+PgDown": "Ctrl+]",
    "Ctrl+Shift+PgUp": "Ctrl+Alt+[",
    "Ctrl+Shift+PgDown": "Ctrl+Alt+]",
}
_SYMBOLS = {"Alt": "⌥", "Shift": "⇧", "Ctrl": "⌘"}  # in the order that Apple writes them
_WORDS = {"F2": "Return", "arrows": " with the arrow keys", "plus": "+", "minus": "−"}
# Ctrl+C is for a terminal, where it is the same on a Mac.
_CHORD = r"\b(?!Ctrl\+C\b)(?:(?:Ctrl|Alt|Shift)\+)+(?:Page (?:Up|Down)|\w+|`\S`|\S)"
_FUNCTION_KEY = r"\bF[124568]\b"


def own_keys(key: str) -> list[str]:
    """The keys that stand for this one here. Menus show the first."""
    if ON_MAC and key in _AWKWARD:
        return [_AWKWARD[key], key]
    return [_TAKEN.get(key, key) if ON_MAC else key]


def with_own_keys(text: str, function_keys: bool = True) -> str:
    """The text with this system's keys. In a user's text, leave `function_keys` alone: F4 may be a state."""
    pattern = f"{_CHORD}|{_FUNCTION_KEY}" if function_keys else _CHORD
    return re.sub(pattern, lambda found: _as_on_mac(found[0]), text) if ON_MAC else text


def _as_on_mac(written: str) -> str:
    *modifiers, key = re.split(r"\+(?=.)", own_keys(written.replace("`", "").replace("Page ", "Pg"))[0])
    return "".join(symbol for name, symbol in _SYMBOLS.items() if name in modifiers) + _WORDS.get(key, key)
