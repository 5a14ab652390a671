import pytest

from rlsim.drawing.primitives.axis_ticks import tick_positions, tick_text


@pytest.mark.parametrize(
    ("low", "high", "log", "texts"),
    [
        (-0.05, 1.05, False, ["0", "0.2", "0.4", "0.6", "0.8", "1"]),
        (0, 3000, False, ["0", "500", "1k", "1.5k", "2k", "2.5k", "3k"]),
        (-0.21, -0.09, True, ["0.65", "0.7", "0.75", "0.8"]),
        (-0.1, 1.1, True, ["1", "2", "5", "10"]),
        (-3.2, 0.2, True, ["0.001", "0.01", "0.1", "1"]),
    ],
)
def test_an_axis_is_marked_at_round_numbers(low, high, log, texts):
    assert [tick_text(place, log) for place in tick_positions(low, high, 6, log=log)] == texts


def test_the_marks_of_a_short_log_axis_keep_their_room_at_its_upper_end():
    places = tick_positions(0.9, 1.63, 20, log=True)
    assert len(places) >= 4
    assert places[-1] - places[-2] >= (1.63 - 0.9) / 20
