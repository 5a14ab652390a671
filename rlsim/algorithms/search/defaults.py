"""The parameters that a world calls for, for the methods that plan and search."""

import math

import numpy as np

from rlsim.algorithms.default_parameters import Defaults, rounded, td_control
from rlsim.algorithms.engine.world_traits import WorldTraits

MAX_OUTCOMES = 32  # of one action, in prioritized sweeping's model


def prioritized_sweeping(world: WorldTraits) -> Defaults:
    """An update can go all the way, since the model is exact, or else takes the mean of an action's outcomes."""
    if not world.random:
        return td_control(world) | {"alpha": 1}
    outcomes = int(world.mdp.outcome_counts.max().clip(2, MAX_OUTCOMES))
    return {"alpha": 1, "epsilon": 0.5 if world.many_close_actions else 0.3, "outcomes": outcomes}


def rtdp(world: WorldTraits) -> Defaults:
    """Nothing but optimism makes it explore, so its values start no lower than any return can be."""
    mdp = world.mdp
    last, running = (max(0.0, float(world.rewards[ends].max(initial=0))) for ends in (mdp.table.ends, ~mdp.table.ends))
    bound = max(last, running / (1 - mdp.gamma)) if mdp.gamma < 1 else last + running * mdp.state_count
    return {"initial": rounded(bound * 1.05) if rounded(bound) < bound else rounded(bound)} if bound > 0 else {}


def mcts(world: WorldTraits) -> Defaults:
    """A larger world needs more simulations and longer roll-outs, and c should be about as large as returns differ."""
    mdp = world.mdp
    depth = min(100, math.ceil(3 / (1 - mdp.gamma))) if mdp.gamma < 1 else 100
    running = abs(world.rewards[~mdp.table.ends])
    if world.shortest_path:  # wandering for a whole roll-out must cost more than the worst mistake does
        depth = round(np.clip(3 * world.reward_size / np.median(running), depth, 3 * depth))
    else:
        depth = min(depth, max(10, mdp.state_count))
    spread = max(world.reward_size, float(running.mean()) * depth / 3 if len(running) else 0)
    simulations = int(rounded(min(max(30 * mdp.state_count, 100), 2000), digits=1))
    if world.shortest_path and mdp.state_count > 30:  # few random roll-outs reach a goal that is far away
        simulations = 10_000
    return {"simulations": simulations, "c": rounded(1.5 * spread, digits=1), "depth": depth}
