"""What DQN's network is given of a state."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from rlsim.algorithms.features.catalogue import FeatureParameters
from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.algorithms.features.kind import StateSpace
from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError
from rlsim.mdp.state_names import StateNames
from rlsim.mdp.table import MDP
from rlsim.mdp.typed_features import feature_rows, typed_by_action
from rlsim.worlds.continuous.simulator import Simulator

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class StateInputs:
    """The inputs of a finite world's states. An observation there is a state's number."""

    states: StateNames
    rows: Floats  # [state, input]; with no columns, the inputs are one-hot
    names: tuple[str, ...] = ()

    def at(self, numbers: Any) -> "csr_array":
        from scipy.sparse import csr_array

        numbers = np.ravel(numbers).astype(int)
        if self.names:
            return csr_array(self.rows[numbers])
        return csr_array((np.ones(len(numbers)), numbers, np.arange(len(numbers) + 1)), (len(numbers), len(self.rows)))

    def data(self) -> dict[str, Any]:
        """As a policy file holds them."""
        if not self.names:
            return {"kind": "one-hot", "states": list(self.states)}
        return {"kind": "listed", "states": list(self.states), "inputs": self.rows.tolist()}


def observation_inputs(world: Simulator, kind: str) -> FeatureMap:
    if kind == "one-hot":
        raise InputError("inputs=one-hot needs a world with finitely many states. Choose inputs=features.")
    return FeatureMap(FeatureParameters(features="scaled"), StateSpace.of(world))


def state_inputs(mdp: MDP, kind: str) -> StateInputs:
    """With `features`, they are the world's own, or else its coordinates, each scaled to [−1, 1]."""
    if kind == "one-hot":
        return StateInputs(mdp.states, np.zeros((mdp.state_count, 0)))
    if mdp.typed_features:
        rows = _typed_inputs(mdp)
        return StateInputs(mdp.states, rows, tuple(f"feature {number + 1}" for number in range(rows.shape[1])))
    if mdp.features:
        return StateInputs(mdp.states, mdp.features(), mdp.feature_names)
    if not (mdp.coordinates and np.isfinite(mdp.coordinates.points[mdp.live]).all()):
        raise InputError("inputs: this world's states have names, but no features or coordinates. Choose one-hot.")
    features = FeatureMap(FeatureParameters(features="scaled"), StateSpace.of(mdp))
    return StateInputs(mdp.states, features.matrix.toarray()[:, :-1], features.space.axes)


def _typed_inputs(mdp: MDP) -> Floats:
    """Features that are typed for each action are laid end to end."""
    typed = feature_rows(mdp)
    if not typed_by_action(mdp):
        return typed
    rows = np.zeros((mdp.state_count, int(mdp.action_counts.max()), typed.shape[1]))
    rows[mdp.state_of, np.arange(mdp.pair_count) - mdp.table.first_pair[mdp.state_of]] = typed
    return rows.reshape(mdp.state_count, -1)
