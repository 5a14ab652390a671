"""A world's rules in sentences: with its picture, all that a student needs to work by hand."""

from functools import singledispatch

from rlsim.core.explanation import format_number
from rlsim.mdp.table import MDP
from rlsim.worlds.bandit.model import Bandit
from rlsim.worlds.blackjack import Blackjack
from rlsim.worlds.graph.model import Graph
from rlsim.worlds.grid.compiler import Grid
from rlsim.worlds.grid.tiles import DIRECTIONS, TO_START, Tile, cell_name
from rlsim.worlds.reward_text import reward_label
from rlsim.worlds.rewards import Normal
from rlsim.worlds.world import WorldSpec

_MAX_CELLS_NAMED = 12
_MAX_TRANSITIONS_DRAWN = 60


@singledispatch
def describe_world(world: WorldSpec) -> list[str]:
    """The rules, one sentence at a time. A kind of world that registers no description has its table listed."""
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
    rules = [
        f"A state is a cell, named row,column. The actions are {', '.join(DIRECTIONS[: grid.moves])}.",
        "A move into a wall or the edge stays put"
        + ("." if grid.bump_reward is None else f", and pays {reward_label(grid.bump_reward)}."),
        _slipping(grid),
    ]
    where = "ends" if grid.rewards == "on-entry" else "begins"
    usual = reward_label(grid.step_reward)
    rules.append(f"A move pays the reward of the cell where it {where}, or {usual} if it has none.")
    if any(tile.terminal for tile in grid.legend.values()):
        exits = "has the one action exit, which pays its reward and ends the episode"
        rules.append(f"A terminal cell {'is worth 0' if grid.rewards == 'on-entry' else exits}.")
    for key, tile in grid.legend.items():
        cells = [cell_name((r, c)) for r, row in enumerate(grid.map) for c, each in enumerate(row) if each == key]
        if cells and (traits := _traits(tile)):
            more = f" and {len(cells) - _MAX_CELLS_NAMED} more like them" if len(cells) > _MAX_CELLS_NAMED else ""
            rules.append(f"At {'; '.join(cells[:_MAX_CELLS_NAMED])}{more}: {', '.join(traits)}.")
    if grid.thin_walls:
        rules.append("A thick line between two cells is a wall too.")
    for move in grid.move_rewards:
        rules.append(f"The move from {move.origin} to {move.to} pays {reward_label(move.reward)}.")
    return [*rules, _discount(grid)]


def _slipping(grid: Grid) -> str:
    if not grid.slip:
        return "Moves never slip."
    others = "the two directions beside it" if grid.slip_to == "sides" else "all the other directions"
    intended = format_number(1 - grid.slip, 6)
    return f"A move goes as intended with probability {intended}; {others} share the rest equally."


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
    rules = [
        "Each edge is an action, with the probability and the reward of each outcome. "
        "A probability that is not shown is 1, and a reward 0."
    ]
    if (count := len(graph.transitions)) > _MAX_TRANSITIONS_DRAWN:
        rules = [f"The world file lists its {count:,} transitions with their probabilities and rewards."]
    ends = [f"The terminal states, worth 0, are {', '.join(graph.terminal)}."] if graph.terminal else []
    return [*rules, *ends, _discount(graph)]


@describe_world.register
def _bandit(bandit: Bandit) -> list[str]:
    rules = ["There is one state, bandit. Each pull of an arm is a whole episode, so nothing follows it."]
    rules += [f"Arm {arm.name} pays {reward_label(arm.nominal_reward)}." for arm in bandit.arms]
    if any(isinstance(arm.nominal_reward, Normal) for arm in bandit.arms):
        rules.append("N(m, s) is normal, with mean m and standard deviation s.")
    return rules


@describe_world.register
def _blackjack(game: Blackjack) -> list[str]:
    soft_17 = ", and on a soft 17" if game.dealer_hits_soft_17 else ""
    natural = {
        "wins": "A natural wins 1 unless the dealer has one too.",
        "pays-3-to-2": "A natural wins 1.5 unless the dealer has one too.",
        "none": "A natural is an ordinary 21.",
    }
    return [
        f"The deck is endless, with the weights {', '.join(map(format_number, game.card_weights))} for ace to ten.",
        f"The actions are {'stay, hit and double' if game.double_down else 'stay and hit'}.",
        f"The dealer takes cards below {game.dealer_stands_on}{soft_17}.",
        "A win pays +1, a draw 0 and a loss −1.",
        natural[game.natural],
        "Double takes one last card, for twice the stake. After a hit, a hand under 12 is hit again."
        if game.double_down
        else "A hand under 12 is hit without asking.",
        _discount(game),
    ]


def _discount(world: WorldSpec) -> str:
    return f"The discount is γ\u00a0=\u00a0{format_number(world.gamma, 6)}."
