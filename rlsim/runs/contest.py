"""What the Compare page shows: curves over many seeds, or boards side by side. Plain data, so a scene can hold it."""

from collections.abc import Callable
from typing import Self

from pydantic import Field, JsonValue, model_validator

from rlsim.core.errors import InputError
from rlsim.core.model import Model
from rlsim.runs.comparison import Comparison
from rlsim.runs.problem import Problem
from rlsim.runs.saved import Saved
from rlsim.runs.setup import Setup

MOST_BOARDS = 4


class Contestant(Model):
    """One of the boards that step together."""

    algorithm: str = Field(description="As `-a` takes it.")
    world: dict[str, JsonValue] = Field(default={}, description="The keys of the world that differ on this board.")
    saved: Saved | None = Field(default=None, description="How far it has run.")

    def setup(self, shared: Setup) -> Setup:
        """Its own algorithm and variant of the world, with the seed and the options that all the boards share."""
        if not self.world:
            return shared.changed(algorithms=(self.algorithm,))
        try:
            variant = shared.subject.changed(**self.world)
        except InputError as error:
            raise InputError(f"the world on the board of {self.algorithm}: {error}") from None
        return shared.changed(Problem(variant, shared.options.seed), algorithms=(self.algorithm,))


class Contest(Model):
    comparison: Comparison | None = None
    smoothing: int = Field(default=1, ge=1, le=100_000, description="Each point is drawn as the mean of this many.")
    log_x: bool = False
    log_y: bool = False
    whole_range: bool = Field(default=False, description="Keep in sight early points that flatten the rest.")
    boards: tuple[Contestant, ...] = Field(default=(), max_length=MOST_BOARDS)

    @model_validator(mode="after")
    def _shows_one_thing(self) -> Self:
        if bool(self.comparison) == bool(self.boards) or len(self.boards) == 1:
            raise ValueError(f"give either a comparison, or 2 to {MOST_BOARDS} boards.")
        if self.boards and self.boards[0].world:
            raise ValueError("the first board shows the world as it is. Make its changes in the world itself.")
        return self

    @property
    def algorithms(self) -> tuple[str, ...]:
        return self.comparison.algorithms if self.comparison else tuple(board.algorithm for board in self.boards)

    def with_algorithms(self, rewrite: Callable[[str], str]) -> Self:
        """A copy with the text of each algorithm rewritten."""
        if self.comparison:
            return self.changed(comparison=self.comparison.changed(algorithms=tuple(map(rewrite, self.algorithms))))
        return self.changed(boards=[board.changed(algorithm=rewrite(board.algorithm)) for board in self.boards])
