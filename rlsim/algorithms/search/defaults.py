"""The parameters that a world calls for, for the methods that plan and search."""

import math

from rlsim.algorithms.default_parameters import Defaults, _rounded, dyna_q
from rlsim.algorithms.engine.world_traits import WorldTraits


def prioritized_sweeping(world: WorldTraits) -> Defaults:
    """Where an action always turns out alike, the model is exact, and an update can go all the way."""
    return dyna_q(world) | ({} if world.random else {"alpha": 1})


def rtdp(world: WorldTraits) -> Defaults:
    """Nothing but optimism makes it explore, so its values start no lower than any return can be."""
    mdp = world.mdp
    last, running = (max(0.0, float(world.rewards[ends].max(initial=0))) for ends in (mdp.table.ends, ~mdp.table.ends))
    bound = max(last, running / (1 - mdp.gamma)) if mdp.gamma < 1 else last + running * mdp.state_count
    return {"initial": _rounded(bound * 1.05) if _rounded(bound) < bound else _rounded(bound)} if bound > 0 else {}


def mcts(world: WorldTraits) -> Defaults:
    """A roll-out is cut where the discount has made the rest small, and c is about as large as returns differ."""
    mdp = world.mdp
    depth = min(100, math.ceil(3 / (1 - mdp.gamma))) if mdp.gamma < 1 else 100
    running = abs(world.rewards[~mdp.table.ends])
    spread = max(world.reward_size, float(running.mean()) * depth / 3 if len(running) else 0)
    return {"c": _rounded(spread, digits=1), "depth": depth}
