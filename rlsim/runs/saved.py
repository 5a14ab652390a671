"""How far a run had got and what it had learned, by name, as a scene holds it."""

from typing import Annotated, Any, Literal

from pydantic import Field

from rlsim.core.model import Model


class Saved(Model):
    counts: dict[
        Literal["ticks", "steps", "episodes", "sweeps", "phases", "cut"], Annotated[int, Field(ge=0, lt=2**61)]
    ] = Field(description="With no tables, the run is played until it reaches the first of these.")
    states: dict[str, tuple[str, ...]] = Field(default={}, description="Each state's actions, in the tables' order.")
    tables: dict[str, list[Any]] = Field(default={}, description="An entry per state or per pair, or plain numbers.")
