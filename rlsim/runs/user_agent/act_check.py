"""Checks a student's `act` by what it does: it must favour the actions with high values, and try the others too.

No one rule is demanded, so ε-greedy, a decaying ε, softmax and upper confidence bounds all pass.
"""

from typing import NamedTuple

import numpy as np

from rlsim.algorithms.engine.episode_loop import LoopOptions
from rlsim.core.arrays import Floats, Ints
from rlsim.core.progress import RunLimit
from rlsim.mdp.policies import greedy_actions
from rlsim.runs.setup import RunSetup
from rlsim.runs.tabular.run_batch import LogSizes
from rlsim.runs.user_agent.run import UserAgentBatch
from rlsim.worlds.continuous.simulator import Simulator

_CALLS, _STATES, _ROUNDS = 2_400, 40, 12
_WIDE_GAP, _NARROW_GAP = 100.0, 0.001  # between planted values: softmax is greedy at one, and explores at the other
_CHUNK, _FIRST_JUDGED, _LAST_JUDGED = 2_000, 20_000, 200_000  # steps of learning, during which an ε may decay
_MOST_RANDOM = 0.6
_NOISE = 0.1  # some six standard errors of a measured rate


class _Choices(NamedTuple):
    """What `act` returned in many calls."""

    best: float  # the share that were best actions
    randomness: float  # the ε of an ε-greedy agent that strays as often: 1 is uniform, and more is worse than chance
    favours_worst: bool


class _Polls:
    """An agent's choices at several moments of one run."""

    def __init__(self, setup: RunSetup) -> None:
        self._batch = UserAgentBatch(setup.changed(experience=()), np.array([setup.options.seed]), LogSizes())
        self._random, self._steps = np.random.default_rng(setup.options.seed), 0
        self.wide: list[_Choices] = []
        self.narrow: list[_Choices] = []
        self.own: list[_Choices] = []

    def take_after(self, steps: int) -> None:
        while self._steps < steps:  # a little at a time, as each request has a time limit
            self._steps += _CHUNK
            self._batch.advance(RunLimit(steps=self._steps), LoopOptions())
        if self._batch.simulator:  # nothing can be planted in a function
            self.own += _on_own_function(self._batch, self._batch.simulator, self._random)
            return
        self.own += _on_own_table(self._batch, self._random)
        self.wide.append(_planted(self._batch, self._random, _WIDE_GAP))
        self.narrow.append(_planted(self._batch, self._random, _NARROW_GAP))


def act_fault(setup: RunSetup, may_be_greedy: bool) -> str:
    """What is wrong with `act`, as the end of a sentence that begins with its name. Empty if nothing is."""
    world = setup.problem.simulator
    if (len(world.action_names) if world else setup.problem.mdp.action_counts.max()) < 2:
        return ""
    polls, epsilon = _Polls(setup), setup.choice.parameters.model_dump().get("epsilon")
    for steps in 0, _CHUNK, _FIRST_JUDGED:
        polls.take_after(steps)
    if (fault := _fault(polls, epsilon, may_be_greedy)) is None:  # its ε may be decaying slowly
        polls.take_after(_LAST_JUDGED)
        fault = _fault(polls, epsilon, may_be_greedy)
    too_random = (
        f"hardly favours the best actions, even after {_LAST_JUDGED:,} steps. Does it compare the actions' names and "
        "not their values, or is its ε test the wrong way round?"
    )
    return too_random if fault is None else fault


def _fault(polls: _Polls, epsilon: float | None, may_be_greedy: bool) -> str | None:
    """None if it is still nearly random."""

    def is_greedy_enough(choices: _Choices) -> bool:
        as_declared = epsilon is not None and epsilon < 1 - 2 * _NOISE and abs(choices.randomness - epsilon) < _NOISE
        return choices.randomness < _MOST_RANDOM or as_declared

    if not (polls.own or polls.wide):
        return "could not be judged, since its action values were the same for every action."
    # An agent may keep a policy of its own that only `learn` changes, and so take no notice of planted values.
    reads_table = not polls.own or any(is_greedy_enough(each) or each.favours_worst for each in polls.wide)
    first, *_, last = polls.wide if reads_table else [polls.own[0], *polls.own]
    share, change = f"{last.best:.0%} of {_CALLS:,} calls", last.randomness - first.randomness
    if last.favours_worst:
        return f"favours the worst actions: it took a best one in {share}. Look for min in place of max."
    mirrored = epsilon is not None and abs(epsilon - 0.5) > _NOISE and abs(1 - epsilon - last.randomness) < _NOISE / 2
    if (mirrored and abs(change) < _NOISE / 2) or change > 2 * _NOISE:
        return (
            f"explores when it should be greedy: it took a best action in {share}. Is its ε test the wrong way round?"
        )
    if not is_greedy_enough(last):
        return None
    evidence = [*polls.wide, *polls.narrow, *polls.own] if reads_table else polls.own
    explores = may_be_greedy or any(each.randomness for each in evidence)
    return "" if explores else "never explores: it took a best action in every call, from the first step on."


def _planted(batch: UserAgentBatch, random: np.random.Generator, gap: float) -> _Choices:
    """Its choices while some states' values are replaced by 0, −gap, −2 × gap and so on.

    The values move round the actions, so an agent that takes no notice of them does no better or worse than chance.
    """
    mdp = batch.mdp
    states = np.resize(random.permutation(np.flatnonzero(mdp.action_counts > 1))[:_STATES], _CALLS // _ROUNDS)
    ranks, counts = np.arange(mdp.pair_count), mdp.action_counts[mdp.state_of]
    tables = (-gap * ((ranks + turn * np.maximum(1, counts // _ROUNDS)) % counts) for turn in range(_ROUNDS))
    return _choices(*np.mean([_shares(batch, q, states, plant=True) for q in tables], axis=0))


def _on_own_table(batch: UserAgentBatch, random: np.random.Generator) -> list[_Choices]:
    """Its choices where its own values differ, if they do anywhere."""
    batch.refresh()
    q, mdp = batch.table[0], batch.mdp
    states = np.flatnonzero(mdp.per_state(np.maximum, q) - mdp.per_state(np.minimum, q) > 1e-6)
    return [_choices(*_shares(batch, q, random.choice(states, _CALLS), plant=False))] if len(states) else []


def _on_own_function(batch: UserAgentBatch, world: Simulator, random: np.random.Generator) -> list[_Choices]:
    """The same in a continuous world, at random states."""
    points = random.uniform(world.low, world.high, (_CALLS, len(world.axes)))
    parts = (batch.choices_at(part) for part in np.array_split(points, _ROUNDS))
    q, chosen = map(np.concatenate, zip(*parts, strict=True))
    with np.errstate(invalid="ignore"):
        differ = np.ptp(q, axis=1) > 1e-6
    if differ.sum() < _CALLS / _ROUNDS:
        return []
    q, rows = q[differ], np.arange(differ.sum())
    extremes = q >= q.max(axis=1, keepdims=True) - 1e-9, q <= q.min(axis=1, keepdims=True) + 1e-9
    return [_choices(*(each[rows, chosen[differ]].mean() for each in extremes), *(each.mean() for each in extremes))]


def _shares(batch: UserAgentBatch, q: Floats, states: Ints, plant: bool) -> list[float]:
    """The shares of its choices that are best and that are worst, and the same for choices made at random."""
    mdp = batch.mdp
    chosen = batch.poll(states, q, np.isin(mdp.state_of, states) & plant)
    extremes = greedy_actions(mdp, q, 1e-9), greedy_actions(mdp, -q, 1e-9)
    by_chance = [mdp.per_state(np.add, each)[states] / mdp.action_counts[states] for each in extremes]
    return [float(each.mean()) for each in (*(each[chosen] for each in extremes), *by_chance)]


def _choices(best: float, worst: float, best_by_chance: float, worst_by_chance: float) -> _Choices:
    return _Choices(best, (1 - best) / (1 - best_by_chance), worst > worst_by_chance + 2 * _NOISE)
