"""Seeded variants of a world, with random layouts and rewards. Each is solvable, with answers of its own."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import singledispatch
from random import Random
from typing import cast

import numpy as np

from rlsim.assignments.assignment import AnswerTable, Assignment, wrong_entries
from rlsim.assignments.worked_solution import WorkedSolution, adapt_to_variant, round_off_noise, solve_assignment
from rlsim.core.arrays import Flags, Ints
from rlsim.core.errors import InputError
from rlsim.core.subject import Subject
from rlsim.mdp.table import MDP
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.worlds.bandit.model import Arm, Bandit, RandomMeanNormal
from rlsim.worlds.blackjack import Blackjack
from rlsim.worlds.graph.model import Graph
from rlsim.worlds.graph.transitions import Transitions
from rlsim.worlds.grid.compiler import Grid
from rlsim.worlds.grid.edits import with_map
from rlsim.worlds.grid.tiles import cell_name
from rlsim.worlds.rewards import Bernoulli, Discrete, Normal, Reward, reward_mean, reward_sd
from rlsim.worlds.world import WorldSpec, policy_of

MAX_STATES = 2_500

_MAX_TRIES = 300
_TRIES_FOR_A_POLICY = 12  # a bandit of three arms has only three optimal policies to go round
_FACTORS = 0.5, 1, 1.5, 2, 2.5, 3, 4, 5  # they keep a reward's sign, and its arithmetic easy
_MAX_MOVED = 4

AnswerTables = tuple[AnswerTable, ...]


def solve_variants(subject: Subject, assignment: Assignment) -> Iterator[WorkedSolution]:
    """The worked solution of each variant. Variant n does not depend on how many are asked for."""
    world = _for_students(subject, assignment)
    fixed = CompiledWorld(with_fixed_means(world, Random(assignment.seed)))
    original = solve_assignment(fixed, assignment, 0, Random(assignment.seed))
    if not np.isfinite(original.problem.exact.values).all() and assignment.variants:
        raise InputError("some of this world's values are infinite, and a variant's must be finite. Lower its gamma.")
    if not (original.sweeps or original.updates or original.decision_states):
        raise InputError("there is nothing to ask: no state offers a choice. Give some sweeps or transitions.")
    if not assignment.variants:
        yield original
    policies: set[frozenset[tuple[str, str]]] = set()
    earlier: list[AnswerTables] = []
    for variant in range(1, assignment.variants + 1):
        for tries, each in _candidates(world, original.problem, assignment, variant):
            policy = _best_actions(each.problem)
            if (policy not in policies or _may_share_policy(each, tries)) and _is_new(each, earlier):
                break
        else:
            raise InputError(
                f"this world gave only {variant - 1} solvable variants with different answers, not "
                f"{assignment.variants}. Ask for fewer, type fewer transitions, or give it more states and rewards."
            )
        policies.add(policy)
        earlier.append((each.values, each.q))
        yield each


def _for_students(subject: Subject, assignment: Assignment) -> WorldSpec:
    """The world to hand out. A painted policy may be the answer, so it is removed unless the sheet evaluates it."""
    states = CompiledWorld(subject).mdp.state_count
    if states > MAX_STATES:
        raise InputError(f"a worksheet's world has at most {MAX_STATES:,} states, not {states:,}. Make it smaller.")
    evaluated = assignment.sweeps and assignment.planner == "policy-evaluation"
    policy = policy_of(subject) if evaluated else {}
    return cast(WorldSpec, subject).changed(policy=policy, judgements=(), opens_with=None)


def _candidates(
    world: WorldSpec, original: CompiledWorld, assignment: Assignment, variant: int
) -> Iterator[tuple[int, WorkedSolution]]:
    kept = {name for step in assignment.experience for name in (step.state, step.next_state)}
    random, name = Random(f"{assignment.seed}/{variant}"), f"{world.name or 'World'}, variant {variant}"
    for tries in range(_MAX_TRIES):
        with suppress(InputError):  # a fault, rewards with no total, or a typed step that cannot happen there
            problem = CompiledWorld(randomize_world(world, random, kept).changed(name=name))
            if _is_as_solvable(problem, original):
                adapted = adapt_to_variant(assignment, original.mdp, problem.mdp)
                yield tries, solve_assignment(problem, adapted, variant, random)


def _is_as_solvable(problem: CompiledWorld, original: CompiledWorld) -> bool:
    """Whether its values are finite, and it has no more unreachable states or dead ends than the original."""
    connected = np.less_equal(_cut_off(problem.mdp), _cut_off(original.mdp)).all()
    return bool(connected and np.isfinite(problem.exact.values).all())


def _cut_off(mdp: MDP) -> tuple[int, int]:
    table = mdp.table
    source = np.repeat(mdp.state_of, np.diff(table.first_outcome))
    ending = ~mdp.live
    ending[source[table.ends]] = True
    return _unreached(mdp.start > 0, source, table.next_state), _unreached(ending, table.next_state, source)


def _unreached(reached: Flags, tails: Ints, heads: Ints) -> int:
    while len(fresh := heads[reached[tails] & ~reached[heads]]):
        reached[fresh] = True
    return int((~reached).sum())


def _best_actions(problem: CompiledWorld) -> frozenset[tuple[str, str]]:
    mdp, best = problem.mdp, np.flatnonzero(problem.exact.best).tolist()
    return frozenset((mdp.states[mdp.state_of[pair]], mdp.action_name(pair)) for pair in best)


def _may_share_policy(each: WorkedSolution, tries: int) -> bool:
    """Whether a variant may repeat an earlier optimal policy, which needs other questions to tell them apart."""
    return bool(each.sweeps or each.updates) and (tries >= _TRIES_FOR_A_POLICY or not each.decision_states)


def _is_new(each: WorkedSolution, earlier: Sequence[AnswerTables]) -> bool:
    """Whether no table copied from an earlier variant would get full marks on this one, nor the other way round."""
    tolerance = each.assignment.tolerance
    mine: AnswerTables = (each.values, each.q)
    return all(
        wrong_entries(own, other, tolerance) and wrong_entries(other, own, tolerance)
        for theirs in earlier
        for own, other in zip(mine, theirs, strict=True)
        if own
    )


@singledispatch
def randomize_world(world: WorldSpec, random: Random, kept: Collection[str]) -> WorldSpec:
    """A variant in which the states in `kept` are unchanged. It may be unsolvable, so the caller may try again."""
    return world  # so a kind that registers no way of its own has one variant


@randomize_world.register
def _grid(grid: Grid, random: Random, kept: Collection[str]) -> WorldSpec:
    """Swap a few tiles with others, and rescale the rewards."""
    cells, width = list("".join(grid.map)), len(grid.map[0])
    free = [place for place in range(len(cells)) if cell_name(divmod(place, width)) not in kept]
    special = [place for place in free if cells[place] != "."]
    for place in random.sample(special, min(len(special), _MAX_MOVED)):
        other = random.choice(free)
        cells[place], cells[other] = cells[other], cells[place]
    rows = ["".join(cells[first : first + width]) for first in range(0, len(cells), width)]
    legend = {key: tile.changed(reward=_rescaled(tile.reward, random)) for key, tile in grid.legend.items()}
    moved = with_map(grid, rows, legend)
    return moved.changed(
        step_reward=_rescaled(grid.step_reward, random),
        bump_reward=_rescaled(grid.bump_reward, random),
        move_rewards=[move.changed(reward=_rescaled(move.reward, random)) for move in moved.move_rewards],
    )


@randomize_world.register
def _graph(graph: Graph, random: Random, kept: Collection[str]) -> WorldSpec:
    """Rescale the rewards, make one outcome skip a state, and give a small reward to one that had none."""
    rescaled = {reward: _rescaled(reward, random) for reward in dict.fromkeys(graph.transitions.reward)}
    rows = [row._replace(reward=rescaled[row.reward]) for row in graph.transitions]
    if free := [index for index, row in enumerate(rows) if row.source not in kept]:
        led = rows[index := random.choice(free)]
        further = [row.target for row in rows if row.source == led.target and row.target != led.source]
        rows[index] = led._replace(target=random.choice(further or [led.source]))
    if unpaid := [index for index, row in enumerate(rows) if row.reward == 0]:
        index = random.choice(unpaid)
        rows[index] = rows[index]._replace(reward=float(random.choice((-3, -2, -1, 1, 2))))
    return graph.changed(states=graph.state_names(), transitions=Transitions.of(rows))


@randomize_world.register
def _bandit(bandit: Bandit, random: Random, kept: Collection[str]) -> WorldSpec:
    """Shuffle and rescale the arms. All means are also shifted, so that V, the best mean, varies more."""
    arms, shift = random.sample(bandit.arms, len(bandit.arms)), random.randint(0, 40) / 10
    rewards = [_rescaled(_with_drawn_mean(arm, random), random, shift) for arm in arms]
    return bandit.changed(arms=[arm.changed(reward=reward) for arm, reward in zip(bandit.arms, rewards, strict=True)])


@randomize_world.register
def _blackjack(game: Blackjack, random: Random, kept: Collection[str]) -> WorldSpec:
    aces, *middle, tens = game.card_weights
    return game.changed(
        natural=random.choice(("wins", "pays-3-to-2")) if game.naturals else game.natural,
        dealer_stands_on=random.randint(15, 19),
        dealer_hits_soft_17=random.random() < 0.5,
        card_weights=(aces * random.choice((0.5, 1, 2, 3)), *middle, tens * random.randint(2, 8) / 4),
    )


def with_fixed_means(world: WorldSpec, random: Random) -> WorldSpec:
    """Draw a testbed's random means once and keep them, since a worksheet must state each arm's mean."""
    if not isinstance(world, Bandit):
        return world
    return world.changed(arms=[arm.changed(reward=_with_drawn_mean(arm, random)) for arm in world.arms])


def _with_drawn_mean(arm: Arm, random: Random) -> Reward:
    if not isinstance(reward := arm.reward, RandomMeanNormal):
        return reward
    return Normal(mean=round(random.gauss(reward_mean(reward.mean), reward_sd(reward.mean)), 1), sd=reward.sd)


def _rescaled(reward: Reward | None, random: Random, shift: float = 0) -> Reward | None:
    factor = random.choice(_FACTORS)
    match reward:
        case None:
            return None
        case Normal():
            return reward.changed(mean=round_off_noise(reward.mean * factor + shift))
        case Discrete():
            return reward.changed(values=[round_off_noise(value * factor + shift) for value in reward.values])
        case Bernoulli():
            return Bernoulli(p=random.randint(1, 19) / 20)
    return round_off_noise(reward * factor + shift)
