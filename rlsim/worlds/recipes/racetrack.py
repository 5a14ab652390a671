"""The racetrack (Sutton and Barto, exercise 5.12).

A state is the car's row and column, and its speeds upward and to the right. An action adds −1, 0 or 1 to each speed.
A car that leaves the track goes back to the starting line.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator, Field

from rlsim.core.errors import InputError
from rlsim.worlds.function.definition import Outcome
from rlsim.worlds.function.keys import Slider

TRACK, OFF_TRACK, START, FINISH = ".#SF"
MAX_SIDE, MAX_SPEED = 100, 4

Car = tuple[int, int, int, int]


def check_track(track: tuple[str, ...]) -> tuple[str, ...]:
    if not (0 < len(track) <= MAX_SIDE and 0 < len(track[0]) <= MAX_SIDE):
        raise ValueError(f"should have 1 to {MAX_SIDE} rows, of 1 to {MAX_SIDE} cells each.")
    for number, row in enumerate(track):
        if len(row) != len(track[0]):
            raise ValueError(
                f"row {number} has {len(row)} cells, and row 0 has {len(track[0])}. Make them equally long."
            )
        if unknown := row.strip(TRACK + OFF_TRACK + START + FINISH):
            raise ValueError(
                f"row {number} has {unknown[0]!r}. Use . for track, # for off it, S to start, F to finish."
            )
    return track


Track = Annotated[
    tuple[str, ...],
    Field(description="The rows from the top: . is track, # is off it, S the starting line and F the finish line."),
    AfterValidator(check_track),
]

# The left one of figure 5.5.
RIGHT_TURN = (
    "###.............F",
    *["##..............F"] * 2,
    "#...............F",
    *["................F"] * 2,
    "..........#######",
    *[".........########"] * 7,
    *["#........########"] * 8,
    *["##.......########"] * 7,
    *["###......########"] * 2,
    "###SSSSSS########",
)

drawn_as = "racetrack"
gamma = 1.0
axes = ["row", "column", "speed up", "speed right"]


def transitions(
    car: Car,
    action: tuple[int, int],
    track: Track = RIGHT_TURN,
    noise: Annotated[float, Slider("Noise", 0, 1, "The chance that the speeds stay as they are.")] = 0.1,
) -> Iterator[Outcome]:
    row, column, up, right = car
    for probability, speeds in (1 - noise, (up + action[0], right + action[1])), (noise, (up, right)):
        tile, moved = drive(track, row, column, *speeds)
        if tile == OFF_TRACK:
            for restart, share in start(track).items():
                yield probability * share, restart, -1, False
        else:
            yield probability, moved, -1, tile == FINISH


def actions(car: Car) -> list[tuple[int, int]]:
    """Those that keep both speeds within their limits, and do not stop the car."""
    ups, rights = ([change for change in (-1, 0, 1) if 0 <= speed + change <= MAX_SPEED] for speed in car[2:])
    return [(up, right) for up in ups for right in rights if car[2] + up or car[3] + right]


@lru_cache(maxsize=1)
def start(track: Track) -> dict[Car, float]:
    cars = [(row, column, 0, 0) for row, line in enumerate(track) for column, tile in enumerate(line) if tile == START]
    if not cars:
        raise InputError("the track has no starting line. Mark at least one cell with S.")
    return dict.fromkeys(cars, 1 / len(cars))


@lru_cache(maxsize=4096)
def drive(track: Track, row: int, column: int, up: int, right: int) -> tuple[str, Car]:
    """Follow a straight line, cell by cell. Returns the tile that the car stops on, and the car there."""
    cells, tile, y, x = max(up, right), TRACK, row, column
    for cell in range(1, cells + 1):
        y, x = row - int(up * cell / cells + 0.5), column + int(right * cell / cells + 0.5)
        tile = track[y][x] if y >= 0 and x < len(track[0]) else OFF_TRACK
        if tile in (OFF_TRACK, FINISH):
            break
    return tile, (y, x, up, right)
