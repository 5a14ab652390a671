"""A table written out as a graph's rows, which is how a user's function is saved without its code."""

from itertools import compress
from typing import Any

import numpy as np

from rlsim.mdp.table import MDP
from rlsim.worlds.graph.model import Graph
from rlsim.worlds.graph.transitions import Transitions


def graph_of(mdp: MDP, **keys: Any) -> Graph:
    """The graph that compiles to this table, whose rewards are not random. It also has these keys."""
    table, names = mdp.table, np.array(list(mdp.states), object)
    pair = mdp.pair_of
    columns = (
        names[mdp.state_of[pair]],
        np.array(mdp.action_names, object)[mdp.action[pair]],
        names[table.next_state],
        table.probability,
        table.reward,
        table.ends & mdp.live[table.next_state],
    )
    start = dict(compress(zip(names, mdp.start.tolist(), strict=True), mdp.start))
    own = {
        "gamma": mdp.gamma,
        "states": tuple(names),
        "actions": mdp.action_names,
        "axes": mdp.coordinates.axes if mdp.coordinates else (),
        "start": start if len(start) > 1 else next(iter(start)),
        "terminal": tuple(names[~mdp.live]),
        "transitions": Transitions(*(tuple(column.tolist()) for column in columns)),
    }
    features = {"features": mdp.typed_features} if mdp.typed_features else {}
    return Graph.checked(own | features | keys)
