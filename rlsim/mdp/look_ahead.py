"""One step of look-ahead for every pair at once, in NumPy."""

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.mdp.table import MDP


def look_ahead(mdp: MDP, values: Floats, gamma: float | None = None) -> Floats:
    """Per pair: Σ p(s′, r | s, a) [r + γ V(s′)], with the world's own γ unless another is given."""
    table, gamma = mdp.table, mdp.gamma if gamma is None else gamma
    next_values = np.where(table.ends, 0, values[table.next_state]) if gamma else 0
    return np.add.reduceat(table.probability * (table.reward + gamma * next_values), table.first_outcome[:-1])
