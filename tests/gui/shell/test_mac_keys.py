import re
from collections import Counter

import pytest

from rlsim.gui.widgets import keys

# From Apple's list of standard shortcuts, with Qt's names for the keys.
RESERVED = {"Ctrl+M", "Ctrl+Alt+M", "Ctrl+H", "Ctrl+Alt+H", "Ctrl+Alt+D", "Ctrl+.", "Ctrl+,", "Ctrl+Space", "Ctrl+Tab"}


@pytest.fixture
def mac(monkeypatch):
    monkeypatch.setattr(keys, "ON_MAC", True)


def test_on_a_mac_every_command_has_a_key_that_is_free_and_needs_no_function_row(mac, open_window):
    commands = open_window("toy-grid").commands
    offered = [[key.toString() for key in action.shortcuts()] for action in commands.actions.values()]
    counts = Counter(key for some in offered for key in some)
    assert not RESERVED & counts.keys()
    assert [some for some in offered if some and re.search(r"F\d|\+Pg", some[0])] == []
    assert [key for key, count in counts.items() if count > 1] == ["Ctrl+Alt+."]  # the phases
    assert [key.toString() for key in commands["present"].shortcuts()] == ["Ctrl+Alt+P", "F5"]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Press Ctrl+Z twice, then Ctrl+M.", "Press ⌘Z twice, then ⌘L."),
        ("Ctrl+Shift+C, F5, Alt+←", "⇧⌘C, ⌥⌘P, ⌥←"),
        ("Ctrl+Shift+Page Up or Ctrl+`.`", "⌥⌘[ or ⌥⌘."),
        ("Ctrl+plus", "⌘+"),
        ("Ctrl+C ends a command.", "Ctrl+C ends a command."),
    ],
)
def test_texts_name_the_systems_own_keys(mac, monkeypatch, written, shown):
    assert keys.with_own_keys(written) == shown
    monkeypatch.setattr(keys, "ON_MAC", False)
    assert keys.with_own_keys(written) == written


def test_a_state_in_a_users_text_is_no_key(mac):
    assert keys.with_own_keys("Move to F4, then Ctrl+Z.", function_keys=False) == "Move to F4, then ⌘Z."
