"""The experience that a question gives: the teacher's own, or short episodes drawn from the world."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from random import Random
from typing import NamedTuple

import numpy as np

from rlsim.assignments.questions.question import QuestionContext, given_number, text_table
from rlsim.core.errors import InputError
from rlsim.core.explanation import TextTable
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.tabular.typed_experience import experience_steps

END = "end"  # shown as the next state of an exit or a pull

_WALKS, _LONGEST_WALK = 24, 120
_SHARE_OPTIMAL = 0.5  # of the moves: enough for episodes to end, and few enough for states to be revisited
_TRIES_TO_END = 20


class GivenStep(NamedTuple):
    state: str
    action: str
    reward: float
    next_state: str
    terminated: bool


Episode = Sequence[GivenStep]


def given_transitions(context: QuestionContext, count: int) -> list[Episode]:
    """The typed experience, or else `count` steps. They are the last of their episodes, where the rewards are."""
    episodes = _typed(context)
    while not context.assignment.experience and (missing := count - sum(map(len, episodes))):
        episodes.insert(0, context.random.choice(_walks(context.problem, context.assignment.seed))[-missing:])
    return episodes


def given_episodes(context: QuestionContext, count: int, longest: int, whole: bool = False) -> list[Episode]:
    """The typed experience, or else episodes that share some states. With `whole`, each must reach its end."""
    if context.assignment.experience:
        return _typed(context)
    random, walks = context.random, _walks(context.problem, context.assignment.seed)
    ended = [walk for walk in walks if walk[-1].terminated]
    if whole and not ended:
        raise InputError("Monte Carlo needs episodes that end, and this world's do not. Ask td, or type the episodes.")
    episodes: list[Episode] = [max(random.choices(ended or walks, k=2), key=len)[-longest:]]
    while len(episodes) < count:
        starts = [context.mdp.state_named(step.state) for episode in episodes for step in episode]
        tries = (_walk(context.problem, random, random.choice(starts), longest) for _ in range(_TRIES_TO_END))
        fresh = next((walk for walk in tries if (walk[-1].terminated or not ended) and walk not in episodes), None)
        episodes.append(fresh or random.choice(ended or walks)[-longest:])
    return episodes


def steps_table(episodes: Sequence[Episode], next_actions: Iterable[str] = ()) -> TextTable:
    """The steps, with a column for A′ if those are given."""
    rows = [
        [str(number), step.state, step.action, given_number(step.reward), _reached(step)]
        for number, episode in enumerate(episodes, 1)
        for step in episode
    ]
    for row, action in zip(rows, next_actions, strict=False):
        row.append(action)
    columns = ("Episode", "S", "A", "R", "S′", "A′")[: len(rows[0])]
    return text_table(("Step", *columns), ((str(step), *row) for step, row in enumerate(rows, 1)))


def live_states(episodes: Sequence[Episode]) -> list[str]:
    """The states whose values the steps read or change, in the order of their first visits."""
    steps = [step for episode in episodes for step in episode]
    return list(dict.fromkeys(name for step in steps for name in (step.state, step.next_state)[: 2 - step.terminated]))


def _reached(step: GivenStep) -> str:
    return f"{step.next_state} (the end)" if step.terminated and step.next_state != END else step.next_state


def _typed(context: QuestionContext) -> list[Episode]:
    rows = context.assignment.experience
    steps = zip(rows, experience_steps(context.mdp, rows), strict=True)
    return [
        [
            GivenStep(row.state, row.action, row.reward, row.next_state, bool(step["terminated"]))
            for row, step in episode
        ]
        for _, episode in groupby(steps, key=lambda each: each[0].episode)
    ]


@lru_cache(maxsize=1)
def _walks(problem: CompiledWorld, seed: int) -> list[Episode]:
    """Long walks from anywhere, which all the draws on one world choose from."""
    random, live = Random(f"{seed}/{problem.subject.name}"), np.flatnonzero(problem.mdp.live).tolist()
    return [_walk(problem, random, random.choice(live), _LONGEST_WALK) for _ in range(_WALKS)]


def _walk(problem: CompiledWorld, random: Random, state: int, longest: int) -> Episode:
    mdp, table, steps = problem.mdp, problem.mdp.table, list[GivenStep]()
    while len(steps) < longest and not (steps and steps[-1].terminated):
        pairs = mdp.pairs(state)
        optimal = random.random() < _SHARE_OPTIMAL
        pair = max(pairs, key=problem.exact.policy.item) if optimal else random.choice(pairs)
        outcomes = mdp.outcomes(pair)
        [outcome] = random.choices(outcomes, table.probability[outcomes.start : outcomes.stop].tolist())
        reward, spread, ends = table.reward.item(outcome), table.spread.item(outcome), table.ends.item(outcome)
        following = table.next_state.item(outcome)
        reached = END if ends and mdp.live[following] else mdp.states[following]
        reward = round(random.gauss(reward, spread), 1) if spread else reward
        steps.append(GivenStep(mdp.states[state], mdp.action_name(pair), reward, reached, ends))
        state = following
    return steps
