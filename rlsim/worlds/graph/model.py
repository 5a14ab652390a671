"""The graph as a file holds it."""

from itertools import chain
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field

from rlsim.core.subject import Fault
from rlsim.mdp.table import MDP
from rlsim.worlds.graph.compiling import compile_graph
from rlsim.worlds.graph.faults import graph_faults
from rlsim.worlds.graph.transitions import Name, Transition, Transitions
from rlsim.worlds.world import World

FARTHEST = 10_000

Coordinate = Annotated[float, Field(ge=-FARTHEST, le=FARTHEST)]
Point = tuple[Coordinate, Coordinate]


class Graph(World):
    """States joined by actions, each with one or more outcomes."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    kind: Literal["graph"] = "graph"
    states: tuple[Name, ...] = Field(
        default=(), description="The order of the states. Those not listed follow as the transitions name them."
    )
    start: Name | dict[str, float] | None = Field(
        default=None, description="A state, or states with probabilities. By default, all non-terminal ones equally."
    )
    terminal: tuple[Name, ...] = Field(default=(), description="The states where an episode ends.")
    transitions: Transitions = Field(default_factory=Transitions, description="One row for each outcome of an action.")
    positions: dict[str, Point] = Field(
        default={}, description="Where states are drawn: x to the right and y down, with neighbours about 1 apart."
    )
    captions: dict[str, str] = Field(default={}, description="A few words to draw beside a state.")

    @classmethod
    def new(cls) -> Self:
        rows = (
            Transition("A", "walk", "B", reward=-1.0),
            Transition("A", "jump", "goal", 0.5, 5.0),
            Transition("A", "jump", "A", 0.5, -4.0),
            Transition("B", "walk", "goal", reward=5.0),
        )
        positions: dict[str, Point] = {"A": (0, 0), "B": (1, 1), "goal": (2, 0)}
        return cls(
            name="New graph", start="A", terminal=("goal",), transitions=Transitions.of(rows), positions=positions
        )

    def state_names(self) -> list[str]:
        """Every state, in the table's order."""
        return list(dict.fromkeys(chain(self.states, self.transitions.numbered.states, self.terminal)))

    def start_chances(self) -> dict[str, float]:
        """The chosen start states. Empty when an episode may begin anywhere."""
        return {self.start: 1.0} if isinstance(self.start, str) else self.start or {}

    def faults(self) -> list[Fault]:
        return graph_faults(self)

    def _build(self) -> MDP:
        return compile_graph(self)
