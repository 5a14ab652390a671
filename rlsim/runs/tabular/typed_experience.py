"""Typed experience as the steps that the episode loop replays."""

from collections.abc import Sequence

import numpy as np

from rlsim.algorithms.engine.agent import NONE, STEP, Step
from rlsim.core.arrays import Record
from rlsim.core.errors import InputError, error_location
from rlsim.mdp.table import MDP
from rlsim.runs.options import TypedTransition

# What may stand as the next state of a step that ends the episode, where no state has that name.
_NOWHERE = {"", "-", "end", "terminal", "t", "done", "bust"}


def experience_steps(mdp: MDP, rows: Sequence[TypedTransition]) -> Record:
    steps = np.zeros(len(rows), STEP).view(np.recarray)
    begun: set[str] = set()
    for index, row in enumerate(rows):
        with error_location(row.place or f"experience, row {index + 1}"):
            step = steps[index]
            _fill(mdp, step, row)
            if index and rows[index - 1].episode == row.episode:
                _join(mdp, steps[index - 1], step, row)
            elif row.episode in begun:
                raise InputError(f"episode {row.episode!r} stopped further up. Keep each episode's rows together.")
            begun.add(row.episode)
    return steps.view(np.ndarray).view(STEP)


def _fill(mdp: MDP, step: Step, row: TypedTransition) -> None:
    table, state = mdp.table, mdp.state_named(row.state)
    pair = mdp.pair_named(state, row.action)
    fitting = _fitting_outcomes(mdp, state, pair, row)
    # A transition that the world could not make is still learned from: exercises often give only the experience.
    outcome = min(fitting, key=lambda each: abs(table.reward[each] - row.reward), default=NONE)
    step.state, step.pair, step.reward, step.outcome, step.next_pair = state, pair, row.reward, outcome, NONE
    step.next_state = table.next_state[outcome] if fitting else mdp.state_named(row.next_state)
    step.terminated = table.ends[outcome] if fitting else not mdp.live[step.next_state]
    step.truncated = not step.terminated


def _fitting_outcomes(mdp: MDP, state: int, pair: int, row: TypedTransition) -> list[int]:
    table, outcomes, next_state = mdp.table, mdp.outcomes(pair), mdp.states.find(row.next_state)
    ending = [outcome for outcome in outcomes if table.ends[outcome]]
    if len(ending) == len(outcomes) and (table.next_state[ending] == state).all():
        return ending  # nothing follows an exit, a pull or a stay, whatever the row calls that
    if next_state is None and row.next_state.lower() in _NOWHERE:
        if not ending:
            raise InputError(f"{row.action!r} in {row.state!r} never ends the episode. Name its next state.")
        return ending
    return [outcome for outcome in outcomes if table.next_state[outcome] == next_state]


def _join(mdp: MDP, before: Record, step: Step, row: TypedTransition) -> None:
    if before.terminated:
        raise InputError(f"episode {row.episode!r} ended on the row before. Give this row a new episode number.")
    if before.next_state != step.state:
        reached = mdp.states[int(before.next_state)]
        raise InputError(
            f"episode {row.episode!r} has a gap: the row before reached {reached!r}, but this one starts in "
            f"{row.state!r}. Add the missing step, or begin a new episode."
        )
    before.truncated, before.next_pair, step.time = False, step.pair, before.time + 1
