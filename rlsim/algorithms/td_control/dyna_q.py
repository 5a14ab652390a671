"""Dyna-Q (Sutton, 1990; Sutton and Barto, section 8.2)."""

from dataclasses import replace
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from rlsim.algorithms import defaults
from rlsim.algorithms.actions import explore, pairs_of
from rlsim.algorithms.agent import STEP, Agent
from rlsim.algorithms.facts import Facts
from rlsim.algorithms.learner import Learner
from rlsim.algorithms.memory import Blank, record
from rlsim.algorithms.parameters import Exploring
from rlsim.algorithms.td_control.q_learning import explain as explain_q_learning
from rlsim.algorithms.td_control.q_learning import update as q_learning_update
from rlsim.core.arrays import Flags, Ints, Record
from rlsim.core.explanation import Explanation
from rlsim.core.model import Knob
from rlsim.mdp.table import Table
from rlsim.numerics.compiling import rule
from rlsim.numerics.streams import below

PSEUDOCODE = (
    "Set every Q(s, a) to its initial value",
    "For each step of each episode:",
    "  Pick A, exploring, from Q(S, ·)",
    "  Do A; see R and S′",
    "  Remember that S and A led to R and S′",
    "  Move Q(S, A) toward R + γ max Q(S′, ·)",
    "  For each planning step:",
    "    Recall a state, and an action tried in it",
    "    Make the same update from memory",
)


class Parameters(Exploring):
    planning_steps: Annotated[
        int,
        Field(ge=0, le=100_000, title="Planning steps", description="Updates made from memory after each real one."),
        Knob("n", (0, 50), main=True),
    ] = 5


class LearnedModel(NamedTuple):
    latest: Record  # per pair: the step that it last gave
    tried: Flags  # per pair
    tried_pairs: Ints  # each state's tried pairs, listed from its first pair's place
    tried_counts: Ints  # per state
    seen_states: Ints
    now: Record  # how many states are `seen`, and whether the last update was `planned`


def remember(blank: Blank, parameters: Parameters) -> LearnedModel:
    pairs, states = blank.mdp.pair_count, blank.mdp.state_count
    return LearnedModel(
        blank.buffer(pairs, dtype=STEP),
        blank.buffer(pairs, dtype=bool),
        blank.buffer(pairs, dtype=np.uint32),
        blank.buffer(states, dtype=np.uint32),
        blank.buffer(states, dtype=np.uint32),
        blank.buffer(dtype=record(seen=int, real_due=bool, planned=bool)),
    )


@rule
def observe(table: Table, agent: Agent[LearnedModel], step: Record) -> int:
    model = agent.own
    model.latest[step.pair] = step
    if not model.tried[step.pair]:
        if model.tried_counts[step.state] == 0:
            model.seen_states[model.now.seen] = step.state
            model.now.seen += 1
        model.tried[step.pair] = True
        model.tried_pairs[pairs_of(table, step.state)[0] + model.tried_counts[step.state]] = step.pair
        model.tried_counts[step.state] += 1
    model.now.real_due = True
    return 1 + int(agent.settings.planning_steps)


@rule
def update(table: Table, agent: Agent[LearnedModel], step: Record) -> None:
    model, pair = agent.own, step.pair
    model.now.planned, model.now.real_due = not model.now.real_due, False
    if model.now.planned:
        state = model.seen_states[below(agent.random, model.now.seen)]
        pair = model.tried_pairs[pairs_of(table, state)[0] + below(agent.random, model.tried_counts[state])]
    q_learning_update(table, agent, model.latest[pair])


def explain(facts: Facts) -> Explanation:
    model = facts.agent.own
    if not model.now.planned:
        return replace(explain_q_learning(facts), line=5)
    recalled = replace(facts, step=model.latest[facts.last.pair].copy())
    recalled.step.cut = False
    action, state = facts.mdp.action_name(facts.last.pair), facts.name(facts.last.state)
    sentence = f"Planning, without moving: the agent recalls that in {state} it did {action}{recalled.result()}."
    return replace(explain_q_learning(recalled), sentence=sentence, line=8)


DYNA_Q = Learner(
    name="dyna-q",
    title="Dyna-Q",
    family="TD control",
    summary="Q-learning that remembers where each action last led, and practises on that memory between steps.",
    parameters=Parameters,
    defaults=defaults.dyna_q,
    pseudocode=PSEUDOCODE,
    act=explore,
    observe=observe,
    update=update,
    explain=explain,
    move_line=3,
    remember=remember,
)
