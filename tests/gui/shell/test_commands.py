from collections import Counter


def test_no_key_does_two_things(open_window):
    actions = open_window("toy-grid").commands.actions.values()
    keys = Counter(key.toString() for action in actions for key in action.shortcuts())
    assert len(keys) > 40
    assert [key for key, count in keys.items() if count > 1] == [
        "Ctrl+."
    ]  # the phases, of which only the next is enabled
