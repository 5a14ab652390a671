"""What can be wrong with a graph's meaning."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING

import numpy as np

from rlsim.core.errors import did_you_mean
from rlsim.core.subject import SubjectFault
from rlsim.mdp.policies import SUM_TOLERANCE
from rlsim.worlds.graph.transitions import Transitions
from rlsim.worlds.rewards import probability_fault

if TYPE_CHECKING:
    from rlsim.worlds.graph.model import Graph

MAX_FAULTS = 1_000


def graph_faults(graph: Graph) -> list[SubjectFault]:
    """Up to `MAX_FAULTS` faults, each with the state and action where a canvas should mark it."""
    found = chain(_repeats(graph), _probabilities(graph.transitions), _dead_ends(graph), _start(graph))
    return list(islice(found, MAX_FAULTS))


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
        yield SubjectFault(
            f"{subject} has no actions and is not terminal. Give it an action, or make it terminal.", name
        )


def _acting(transitions: Transitions) -> set[str]:
    """The states that have actions. Sources are numbered before targets, so these come first."""
    numbered = transitions.numbered
    return set(numbered.states[: numbered.source.max(initial=-1) + 1])


def _start(graph: Graph) -> Iterator[SubjectFault]:
    if graph.start is None:
        return
    probabilities, states, terminal = (
        graph.start_probabilities(),
        dict.fromkeys(graph.state_names()),
        set(graph.terminal),
    )
    if unknown := [name for name in probabilities if name not in states]:
        yield SubjectFault(f"start: there is no state {unknown[0]!r}. {did_you_mean(unknown[0], states)}")
    for name, chance in probabilities.items():
        if name in terminal and chance > 0:
            yield SubjectFault(f"start: state {name!r} is terminal. Start in a state that has actions.", name)
    if fault := probability_fault(list(probabilities.values())):
        yield SubjectFault(f"start: {fault}", next(iter(probabilities), None))
