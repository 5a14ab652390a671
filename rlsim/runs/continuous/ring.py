"""The ring that holds a continuous world's latest observations, so that a state can be the number of a row."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from rlsim.algorithms.engine.agent import AgentState
from rlsim.core.arrays import Floats, Ints
from rlsim.core.errors import InputError
from rlsim.core.number_phrases import point_text
from rlsim.mdp.table import MDP, Table
from rlsim.runs.options import RunOptions
from rlsim.runs.snapshot import Snapshot
from rlsim.worlds.continuous.simulator import Simulator

MAX_RING_STEPS = 250_000


class ObservationNames:
    """Names each row by the observation that it now holds, once a run has set `ring`."""

    ring: Floats

    def __init__(self, rows: int) -> None:
        self.keys: Ints = np.arange(rows)

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, state: int) -> str:
        return point_text(self.ring[state])

    def __iter__(self) -> Iterator[str]:
        return map(point_text, self.ring)

    def find(self, name: str) -> None:
        return None

    def find_all(self, names: Sequence[str]) -> Ints:
        return np.full(len(names), -1)


def ring_layout(simulator: Simulator, steps: int) -> MDP:
    """The states and pairs of a ring that holds this many steps. A step that ends an episode takes two rows."""
    rows, actions = 1 << (2 * steps + 3).bit_length(), len(simulator.action_names)
    table = Table.of(np.arange(rows + 1) * actions, np.zeros(rows * actions + 1, np.uint32), [1], [0], [0], [0], [True])
    action = np.tile(np.arange(actions, dtype=np.int32), rows)
    return MDP(table, simulator.gamma, np.zeros(0), ObservationNames(rows), simulator.action_names, action)


def observed_layout(snapshot: Snapshot) -> MDP | None:
    """Names for the states and actions of a continuous world's snapshot. Its moves' pairs are those of state 0."""
    if snapshot.observations is None or (simulator := snapshot.setup.problem.simulator) is None:
        return None
    layout = ring_layout(simulator, len(snapshot.observations))
    cast(ObservationNames, layout.states).ring = snapshot.observations
    return layout


def refuse_options_by_state(options: RunOptions) -> None:
    """A continuous world's states have no names for an option to use."""
    for name in "policy", "behaviour", "experience", "values", "q", "order", "starts":
        if getattr(options, name) != RunOptions.model_fields[name].default:
            raise no_named_states("table" if name in ("values", "q") else name)


def no_named_states(option: str) -> InputError:
    instead = " Prediction there evaluates the uniform random policy." if option in ("policy", "behaviour") else ""
    return InputError(f"{option}: this goes by named states, and a continuous world has none. Leave it out.{instead}")


def with_observations(snapshot: Snapshot, agent: AgentState[Any]) -> Snapshot:
    """The snapshot with a copy of the rows that it refers to, oldest first, and its states numbered to match."""
    ring, upcoming = agent.observations, snapshot.upcoming or 0
    first, actions = snapshot.moves[0].state if snapshot.moves else upcoming, len(agent.probabilities)

    def place(state: int) -> int:
        return (state - first) % len(ring)

    moves = tuple(
        move._replace(state=place(move.state), pair=move.pair % actions, next_state=place(move.next_state))
        for move in snapshot.moves
    )
    now = place(upcoming)
    observations = ring.take(np.arange(first, first + now + 1), axis=0, mode="wrap")
    agent_at = None if snapshot.agent is None else now
    last = agent.last_update
    updated = ring[last.state].copy() if last.tick > 0 and last.state >= 0 else None
    snapshot = replace(snapshot, updated_observation=updated)
    return replace(snapshot, moves=moves, observations=observations, agent=agent_at, upcoming=now)
