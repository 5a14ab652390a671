"""A run's options and its saved state. They refer to states by name, so they stay valid when a world is edited."""

from typing import Annotated, Any, Literal

from pydantic import Field

from rlsim.core.model import FrozenModel, Knob

Seed = Annotated[
    int, Field(ge=0, lt=2**63, title="Seed", description="The same seed always gives the same run."), Knob()
]


class TypedTransition(FrozenModel):
    """One typed step of experience."""

    episode: str
    state: str
    action: str
    reward: float
    next_state: str
    place: str = Field(default="", exclude=True)  # where it was read, for messages: "episodes.csv, line 4"


class RunOptions(FrozenModel):
    algorithms: tuple[str, ...] = Field(min_length=1, description="As `-a` takes them. Only optimizers run several.")
    seed: Seed = 0
    max_episode_steps: int | None = Field(
        default=None,
        ge=1,
        lt=2**63,
        title="Longest episode",
        description="An episode is cut after this many steps: by default 100 per state, and at least 10,000.",
    )
    policy: Literal["uniform", "optimal", "painted"] | dict[str, str | dict[str, float]] = Field(
        default="uniform", description="What prediction evaluates, and where policy iteration starts."
    )
    behaviour: Literal["uniform", "optimal", "painted", "world"] | dict[str, str | dict[str, float]] | None = Field(
        default=None, description="What acts while `policy` is evaluated off-policy. By default `policy` itself acts."
    )
    experience: tuple[TypedTransition, ...] = Field(default=(), description="Replayed instead of sampling.")
    values: dict[str, float] = Field(default={}, description="Starting values, by state.")
    q: dict[str, dict[str, float]] = Field(default={}, description="Starting action values, by state and action.")
    order: tuple[str, ...] = Field(default=(), description="The states that a sweep takes first, in this order.")
    starts: tuple[str, ...] = Field(default=(), description="Episodes begin in one of these states.")


class SavedRun(FrozenModel):
    counts: dict[
        Literal["ticks", "steps", "episodes", "sweeps", "phases", "cut", "improvements"],
        Annotated[int, Field(ge=0, lt=2**61)],
    ] = Field(description="With no tables, the run is played until it reaches the first of these.")
    states: dict[str, tuple[str, ...]] = Field(default={}, description="Each state's actions, in the tables' order.")
    tables: dict[str, list[Any]] = Field(default={}, description="An entry per state or per pair, or plain numbers.")

    def agrees_with(self, file: "SavedRun") -> bool:
        """Whether it has the file's tables, and every count that the file gives."""
        return (self.states, self.tables) == (file.states, file.tables) and self.counts.items() >= file.counts.items()
