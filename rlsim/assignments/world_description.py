"""A world's rules in sentences: with its picture, all that a student needs to work by hand."""

from functools import singledispatch

from rlsim.core.explanation import format_number
from rlsim.mdp.table import MDP
from rlsim.worlds.bandit.model import Bandit
from rlsim.worlds.blackjack import Blackjack
from rlsim.worlds.graph.model import Graph
from rlsim.worlds.grid.model import Grid
from rlsim.worlds.grid.tiles import DIRECTIONS, TO_START, Tile, cell_name
from rlsim.worlds.reward_text import reward_label
from rlsim.worlds.rewards import Normal
from rlsim.worlds.world import WorldSpec

_MAX_CELLS_NAMED = 12
_MAX_TRANSITIONS_DRAWN = 60


@singledispatch
def describe_world(world: WorldSpec) -> list[str]:
    """A kind that has no words of its own has its table read out."""
    mdp = world.compile()
    if (count := len(mdp.table.reward)) > _MAX_TRANSITIONS_DRAWN:
        return [f"Its {count:,} transitions follow from the world file.", _discount(world)]
    return [*(_outcomes(mdp, pair) for pair in range(mdp.pair_count)), _discount(world)]


def _outcomes(mdp: MDP, pair: int) -> str:
    table = mdp.table
    results = (
        f"{'ends' if table.ends[each] else f'leads to {mdp.states[table.next_state[each]]}'} "
        f"and pays {reward_label(float(table.reward[each]))} "
        f"with probability {format_number(table.probability[each], 6)}"
        for each in mdp.outcomes(pair)
    )
    return f"In {mdp.states[mdp.state_of[pair]]}, {mdp.action_name(pair)} {', or '.join(results)}."


@describe_world.register
def _grid(grid: Grid) -> list[str]:
    said = [
        f"A state is a cell, named row,column. The actions are {', '.join(DIRECTIONS[: grid.moves])}.",
        "A move into a wall or the edge stays put"
        + ("." if grid.bump_reward is None else f", and pays {reward_label(grid.bump_reward)}."),
        _slipping(grid),
    ]
    where = "ends" if grid.rewards == "on-entry" else "begins"
    said.append(
        f"A move pays the reward of the cell where it {where}, or {reward_label(grid.step_reward)} if it has none."
    )
    if any(tile.terminal for tile in grid.legend.values()):
        exits = "has the one action exit, which pays its reward and ends the episode"
        said.append(f"A terminal cell {'is worth 0' if grid.rewards == 'on-entry' else exits}.")
    for key, tile in grid.legend.items():
        cells = [cell_name((r, c)) for r, row in enumerate(grid.map) for c, each in enumerate(row) if each == key]
        if cells and (traits := _traits(tile)):
            more = f" and {len(cells) - _MAX_CELLS_NAMED} more like them" * (len(cells) > _MAX_CELLS_NAMED)
            said.append(f"At {'; '.join(cells[:_MAX_CELLS_NAMED])}{more}: {', '.join(traits)}.")
    said += [
        f"The move from {move.origin} to {move.to} pays {reward_label(move.reward)}." for move in grid.move_rewards
    ]
    return [*said, _discount(grid)]


def _slipping(grid: Grid) -> str:
    if not grid.slip:
        return "Moves never slip."
    others = "the two directions beside it" if grid.slip_to == "sides" else "all the other directions"
    return (
        f"A move goes as intended with probability {format_number(1 - grid.slip, 6)}; {others} share the rest equally."
    )


def _traits(tile: Tile) -> list[str]:
    goal = "the start" if tile.jump == TO_START else tile.jump
    traits = {
        "terminal": tile.terminal,
        f"reward {reward_label(tile.reward or 0.0)}": tile.reward is not None,
        f"wind pushes a move that begins there {tile.wind} by {tile.wind_strength}": tile.wind,
        f"{'entering' if tile.jumps_on_entry else 'any action'} sends the agent to {goal}": tile.jump,
    }
    return [trait for trait, holds in traits.items() if holds]


@describe_world.register
def _graph(graph: Graph) -> list[str]:
    said = [
        "Each edge is an action, with the probability and the reward of each outcome. "
        "A probability that is not shown is 1, and a reward 0."
    ]
    if len(graph.transitions) > _MAX_TRANSITIONS_DRAWN:
        said = [
            f"The world file lists its {len(graph.transitions):,} transitions with their probabilities and rewards."
        ]
    ends = [f"The terminal states, worth 0, are {', '.join(graph.terminal)}."] * bool(graph.terminal)
    return [*said, *ends, _discount(graph)]


@describe_world.register
def _bandit(bandit: Bandit) -> list[str]:
    arms = [f"Arm {arm.name} pays {reward_label(arm.nominal_reward)}." for arm in bandit.arms]
    normal = ["N(m, s) is normal, with mean m and standard deviation s."] * any(
        isinstance(arm.nominal_reward, Normal) for arm in bandit.arms
    )
    return [
        "There is one state, bandit. Each pull of an arm is a whole episode, so nothing follows it.",
        *arms,
        *normal,
    ]


@describe_world.register
def _blackjack(game: Blackjack) -> list[str]:
    natural = {
        "wins": "A natural wins 1 unless the dealer has one too.",
        "pays-3-to-2": "A natural wins 1.5 unless the dealer has one too.",
        "none": "A natural is an ordinary 21.",
    }
    return [
        f"The deck is endless, with the weights {', '.join(map(format_number, game.card_weights))} for ace to ten.",
        f"The actions are {'stay, hit and double' if game.double_down else 'stay and hit'}.",
        f"The dealer takes cards below {game.dealer_stands_on}{', and on a soft 17' * game.dealer_hits_soft_17}.",
        "A win pays +1, a draw 0 and a loss −1.",
        natural[game.natural],
        "Double takes one last card, for twice the stake. After a hit, a hand under 12 is hit again."
        if game.double_down
        else "A hand under 12 is hit without asking.",
        _discount(game),
    ]


def _discount(world: WorldSpec) -> str:
    return f"The discount is γ\u00a0=\u00a0{format_number(world.gamma, 6)}."
