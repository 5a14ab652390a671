"""The graph as a file holds it."""

from itertools import chain
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field

from rlsim.core.subject import SubjectFault
from rlsim.mdp.table import MDP
from rlsim.worlds.graph.compiler import compile_graph
from rlsim.worlds.graph.faults import graph_faults
from rlsim.worlds.graph.transitions import Name, TransitionRow, Transitions
from rlsim.worlds.world import WorldSpec

MAX_COORDINATE = 10_000

Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Point = tuple[Coordinate, Coordinate]


class Graph(WorldSpec):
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
            TransitionRow("A", "walk", "B", reward=-1.0),
            TransitionRow("A", "jump", "goal", 0.5, 5.0),
            TransitionRow("A", "jump", "A", 0.5, -4.0),
            TransitionRow("B", "walk", "goal", reward=5.0),
        )
        positions: dict[str, Point] = {"A": (0, 0), "B": (1, 1), "goal": (2, 0)}
        return cls(
            name="New graph", start="A", terminal=("goal",), transitions=Transitions.of(rows), positions=positions
        )

    def state_names(self) -> list[str]:
        """Every state, in the table's order."""
        return list(dict.fromkeys(chain(self.states, self.transitions.numbered.states, self.terminal)))

    def start_probabilities(self) -> dict[str, float]:
        """The chosen start states. Empty when an episode may begin anywhere."""
        return {self.start: 1.0} if isinstance(self.start, str) else self.start or {}

    def faults(self) -> list[SubjectFault]:
        return graph_faults(self)

    def _build(self) -> MDP:
        return compile_graph(self)
