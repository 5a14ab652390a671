"""A state graph as its file holds it, the faults that it can have, and its table."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import ConfigDict, Field

from rlsim.core.errors import did_you_mean
from rlsim.core.subject import SubjectFault
from rlsim.mdp.coordinates import MAX_AXES, Coordinates
from rlsim.mdp.policies import SUM_TOLERANCE
from rlsim.mdp.state_names import StateNameList
from rlsim.mdp.table import MDP, Table
from rlsim.worlds.graph.transitions import Name, TransitionRow, Transitions
from rlsim.worlds.rewards import all_branches, probability_fault
from rlsim.worlds.world import WorldSpec

MAX_POSITION = 10_000

_Offset = Annotated[float, Field(ge=-MAX_POSITION, le=MAX_POSITION)]
Point = tuple[_Offset, _Offset]


class Graph(WorldSpec):
    """States joined by actions, each with one or more outcomes."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    is_saved_as_rows = True

    kind: Literal["graph"] = "graph"
    states: tuple[Name, ...] = Field(
        default=(), description="The order of the states. Those not listed follow as the transitions name them."
    )
    actions: tuple[Name, ...] = Field(default=(), description="The order of the actions, in the same way.")
    start: Name | dict[str, float] | None = Field(
        default=None, description="A state, or states with probabilities. By default, all non-terminal ones equally."
    )
    terminal: tuple[Name, ...] = Field(default=(), description="The states where an episode ends.")
    transitions: Transitions = Field(default_factory=Transitions, description="One row for each outcome of an action.")
    positions: dict[str, Point] = Field(
        default={}, description="Where states are drawn: x to the right and y down, with neighbours about 1 apart."
    )
    captions: dict[str, str] = Field(default={}, description="A few words to draw beside a state.")
    label_offsets: dict[str, dict[str, tuple[Point | None, ...]]] = Field(
        default={},
        description="Labels that were dragged, by state and action: the action's, and then each of its outcomes'.",
    )
    axes: tuple[str, ...] = Field(
        default=(), max_length=MAX_AXES, description="What each number means in a state's name, such as 10,3."
    )
    coordinates: dict[str, tuple[float, ...]] = Field(
        default={}, description="A number for each of the axes, for the states whose names do not give them."
    )
    action_labels: dict[str, str] = Field(default={}, description="What a policy map writes for an action's name.")

    @classmethod
    def new(cls) -> Self:
        rows = (
            TransitionRow("A", "walk", "B", reward=-1.0),
            TransitionRow("A", "jump", "goal", 0.5, 5.0),
            TransitionRow("A", "jump", "A", 0.5, -4.0),
            TransitionRow("B", "walk", "goal", reward=5.0),
        )
        positions: dict[str, Point] = {"A": (0, 0), "B": (1, 1), "goal": (2, 0)}
        transitions = Transitions.of(rows)
        return cls(name="New graph", start="A", terminal=("goal",), transitions=transitions, positions=positions)

    @property
    def drawn_as(self) -> str:
        return "coordinates" if self.axes else self.kind

    def state_names(self) -> list[str]:
        """Every state, in the table's order."""
        return list(dict.fromkeys(chain(self.states, self.transitions.numbered.states, self.terminal)))

    def start_probabilities(self) -> dict[str, float]:
        """The chosen start states. Empty when an episode may begin anywhere."""
        return {self.start: 1.0} if isinstance(self.start, str) else self.start or {}

    def faults(self) -> list[SubjectFault]:
        """Up to `MAX_FAULTS` faults, each with the state and action where a canvas should mark it."""
        found = chain(_repeats(self), _probabilities(self.transitions), _dead_ends(self), _start_faults(self))
        return list(islice(found, MAX_FAULTS))

    def _build(self) -> MDP:
        return compile_graph(self)


MAX_FAULTS = 1_000


def _repeats(graph: Graph) -> Iterator[SubjectFault]:
    for name, count in Counter(graph.states).items():
        if count > 1:
            yield SubjectFault(f"state {name!r} is listed {count} times. Give each state a name of its own.", name)


def _probabilities(transitions: Transitions) -> Iterator[SubjectFault]:
    numbered = transitions.numbered
    suspect = ~(np.abs(np.bincount(numbered.pair, transitions.probabilities) - 1) <= SUM_TOLERANCE)
    suspect[numbered.pair[transitions.probabilities < 0]] = True
    chosen = np.flatnonzero(suspect)[:MAX_FAULTS]
    rows = np.flatnonzero(np.isin(numbered.pair, chosen))
    for pair in chosen:
        first = transitions[numbered.first_row[pair]]
        if fault := probability_fault(transitions.probabilities[rows[numbered.pair[rows] == pair]].tolist()):
            yield SubjectFault(f"state {first.source!r}, action {first.action!r}: {fault}", first.source, first.action)


def _dead_ends(graph: Graph) -> Iterator[SubjectFault]:
    """States that have both actions and a terminal mark, or neither."""
    transitions, terminal = graph.transitions, set(graph.terminal)
    acting = _acting(transitions)
    if not (states := graph.state_names()) or terminal.issuperset(states):
        yield SubjectFault("the graph has no state to act in. Add a state, and an action that leads from it.")
    loose = [name for name in states if (name in acting) == (name in terminal)]
    ways_in = dict(zip(transitions.target, range(len(transitions)), strict=True)) if loose else {}
    for name in loose:
        if name in terminal:
            action = transitions.action[transitions.source.index(name)]
            fix = "Remove its actions, or do not make it terminal."
            yield SubjectFault(f"state {name!r} is terminal, but has the action {action!r}. {fix}", name)
            continue
        subject = f"state {name!r}"
        if name in ways_in:
            row = transitions[ways_in[name]]
            subject = f"state {row.source!r}, action {row.action!r} leads to {name!r}, which"
        fix = "Give it an action, or make it terminal."
        yield SubjectFault(f"{subject} has no actions and is not terminal. {fix}", name)


def _acting(transitions: Transitions) -> set[str]:
    """The states that have actions. Sources are numbered before targets, so these come first."""
    numbered = transitions.numbered
    return set(numbered.states[: numbered.source.max(initial=-1) + 1])


def _start_faults(graph: Graph) -> Iterator[SubjectFault]:
    if graph.start is None:
        return
    probabilities = graph.start_probabilities()
    states, terminal = dict.fromkeys(graph.state_names()), set(graph.terminal)
    if unknown := [name for name in probabilities if name not in states]:
        yield SubjectFault(f"start: there is no state {unknown[0]!r}. {did_you_mean(unknown[0], states)}")
    for name, probability in probabilities.items():
        if name in terminal and probability > 0:
            yield SubjectFault(f"start: state {name!r} is terminal. Start in a state that has actions.", name)
    if fault := probability_fault(list(probabilities.values())):
        yield SubjectFault(f"start: {fault}", next(iter(probabilities), None))


def compile_graph(graph: Graph) -> MDP:
    """The table of a graph that has no faults. An outcome's `detail` is the row that it came from."""
    transitions, numbered = graph.transitions, graph.transitions.numbered
    names = StateNameList(graph.state_names())
    state = np.fromiter(map(names.find, numbered.states), np.int64, len(numbered.states))

    # The table keeps a state's pairs together, and a pair's outcomes, each in the order that they were written.
    owner = state[numbered.source[numbered.first_row]]
    pair_order = np.argsort(owner, kind="stable")
    row, probability, reward, sd = all_branches(transitions.reward)
    probability *= transitions.probabilities[row]
    pair = np.argsort(pair_order)[numbered.pair[row]]
    kept = np.argsort(pair, kind="stable")
    kept = kept[probability[kept] > 0]
    row, probability, pair = row[kept], probability[kept], pair[kept]

    action_counts = np.bincount(owner, minlength=len(names))
    next_state = state[numbered.target[row]]
    first_pair, first_outcome = np.r_[0, action_counts.cumsum()], np.r_[0, np.bincount(pair).cumsum()]
    terminated = np.fromiter(transitions.ends, bool, len(transitions))[row] | (action_counts == 0)[next_state]
    probability = probability / np.bincount(pair, probability)[pair]
    table = Table.of(first_pair, first_outcome, probability, next_state, reward[kept], sd[kept], terminated)
    actions = {name: number for number, name in enumerate(dict.fromkeys(chain(graph.actions, numbered.actions)))}
    action = np.array([actions[name] for name in numbered.actions])[numbered.action[numbered.first_row[pair_order]]]
    coordinates = Coordinates(graph.axes, names, graph.coordinates) if graph.axes else None
    given = graph.start_probabilities()
    start = np.array([given.get(name, 0) for name in names] if given else action_counts > 0, float)
    start /= start.sum()
    return MDP(table, graph.gamma, start, names, tuple(actions), action, detail=row, coordinates=coordinates)
