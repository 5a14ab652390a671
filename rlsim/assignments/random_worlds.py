"""Random changes to each kind of world: another layout, and other rewards."""

from collections.abc import Collection
from functools import singledispatch
from random import Random

from rlsim.assignments.questions.question import round_off_noise
from rlsim.core.rounding import significant
from rlsim.core.subject import Subject
from rlsim.files.formats.world_hash import MAX_STORED_OUTCOMES
from rlsim.optimization.landscapes.model import Landscape
from rlsim.worlds.bandit.model import Arm, Bandit, RandomMeanNormal
from rlsim.worlds.blackjack import Blackjack
from rlsim.worlds.function.model import FunctionWorld
from rlsim.worlds.graph.model import Graph
from rlsim.worlds.graph.transitions import Transitions
from rlsim.worlds.grid.compiler import Grid
from rlsim.worlds.grid.edits import with_map
from rlsim.worlds.grid.tiles import cell_name
from rlsim.worlds.rewards import Bernoulli, Discrete, Normal, Reward, reward_mean, reward_sd
from rlsim.worlds.world import WorldSpec

_FACTORS = 0.5, 1, 1.5, 2, 2.5, 3, 4, 5  # they keep a reward's sign, and its arithmetic easy
_MAX_MOVED = 4


@singledispatch
def randomize_world(world: Subject, random: Random, kept: Collection[str]) -> Subject:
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
    rescaled = {reward: _rescaled(reward, random) or 0.0 for reward in dict.fromkeys(graph.transitions.reward)}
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
def _function(world: FunctionWorld, random: Random, kept: Collection[str]) -> Subject:
    """As the graph of its rows, unless those are too many to hand out."""
    is_small = len(world.compile().table.reward) <= MAX_STORED_OUTCOMES
    return randomize_world(world.as_graph(), random, kept) if is_small else world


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


@randomize_world.register
def _landscape(landscape: Landscape, random: Random, kept: Collection[str]) -> Subject:
    """Start somewhere else in the middle of the view."""
    left, right, bottom, top = landscape.bounds
    spans = (left, right), (bottom, top)
    return landscape.changed(
        start=[significant(low + (high - low) * random.uniform(0.15, 0.85), 2) for low, high in spans]
    )


def with_fixed_means(world: Subject, random: Random) -> Subject:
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
