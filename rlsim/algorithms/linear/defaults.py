"""The features and step sizes that a world calls for, where a linear method is not given any."""

from collections.abc import Callable

from rlsim.algorithms.default_parameters import Defaults
from rlsim.algorithms.engine.world_traits import WorldTraits
from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.algorithms.linear.task import LinearTask
from rlsim.core.rounding import significant
from rlsim.mdp.table import MDP
from rlsim.mdp.typed_features import typed_by_action
from rlsim.worlds.continuous.simulator import Simulator

_MANY_STATES = 500  # along one axis
_TABULAR_ALPHA = 0.1
# The most tiles along an axis that keep a tiling to a few thousand, by the number of axes.
_TILES = {3: 8, 4: 6, 5: 4, 6: 3, 7: 2, 8: 2}
_MAX_AXES_TILED = 12


def finite_control(world: WorldTraits) -> Defaults:
    return {"features": "world"} if world.mdp.typed_features else {}


def like_tabular(twin: Callable[[WorldTraits], Defaults]) -> Callable[[WorldTraits], Defaults]:
    """With one-hot features a method is its tabular twin, and so should explore and look ahead as that does."""

    def defaults(world: WorldTraits) -> Defaults:
        shared = {key: value for key, value in twin(world).items() if key in ("epsilon", "lambda")}
        return finite_control(world) or shared

    return defaults


def finite_prediction(world: WorldTraits) -> Defaults:
    mdp = world.mdp
    if mdp.typed_features and not typed_by_action(mdp):
        return {"features": "world"}
    is_long_line = mdp.coordinates and len(mdp.coordinates.axes) == 1 and mdp.state_count >= _MANY_STATES
    return {"features": "groups"} if is_long_line else {}


def continuous_features(world: Simulator) -> Defaults:
    axes = len(world.axes)
    if axes > _MAX_AXES_TILED:
        return {"features": "raw"}
    return {"features": "tiles"} | ({"tiles": _TILES.get(axes, 1)} if axes > 3 else {})


def continuous_control(world: Simulator) -> Defaults:
    """Where every step costs, weights that start at 0 are optimistic, and that is exploration enough."""
    return continuous_features(world) | ({"epsilon": 0} if world.costly_steps else {})


def continuous_traces(world: Simulator) -> Defaults:
    return continuous_control(world) | {"lambda": 0.9}


def scaled(share: float, features: FeatureMap) -> float:
    """The α with which an update moves an estimate by about this share of its error (Sutton and Barto, section 9.6)."""
    return significant(share / features.squared_length, 3)


def control_alpha(task: LinearTask) -> float | str:
    """Replay learns from each step several times, so each update must be smaller. Where noise is large beside the
    differences between actions, α must fall."""
    if task.features.name == "tiles" and isinstance(task.world, Simulator):
        return scaled(0.5 / (1 + getattr(task.parameters, "replay", 0)), task.features)
    alpha = scaled(_TABULAR_ALPHA, task.features)
    traits = WorldTraits(task.world) if isinstance(task.world, MDP) else None
    is_noisy = traits and (traits.close_actions or (traits.random and task.world.is_bandit))
    return f"inverse:{alpha:g}:5000" if is_noisy else alpha


def prediction_alpha(task: LinearTask, share: float = _TABULAR_ALPHA) -> float | str:
    """A weight that many states share is updated many times in each episode, so α must fall for it to settle."""
    if task.parameters.updating == "expected":
        return scaled(5 * share, task.features)
    alpha = scaled(share, task.features)
    return alpha if task.features.name == "one-hot" else f"inverse:{alpha:g}:50"


def monte_carlo_alpha(task: LinearTask) -> float | str:
    """The returns of one episode are much alike, so together they must not move a shared weight far."""
    is_noisy = task.features.name != "one-hot" and task.parameters.updating == "sampled"
    return prediction_alpha(task, 0.01 if is_noisy else _TABULAR_ALPHA)


def emphatic_alpha(task: LinearTask) -> float | str:
    """The emphasis multiplies α, and grows to about the horizon."""
    return prediction_alpha(task, _TABULAR_ALPHA / task.horizon)


def tdc_alpha(task: LinearTask) -> float | str:
    """Off-policy, w must move more slowly than v, or the correction comes too late."""
    return prediction_alpha(task, 0.03 if task.is_off_policy else _TABULAR_ALPHA)


def tdc_beta(task: LinearTask) -> float | str:
    """A full correction makes learning slower by a factor of about the horizon. On-policy, TD is stable without it."""
    return prediction_alpha(task, _TABULAR_ALPHA if task.is_off_policy else 0.001 / task.horizon)


def few_features(world: Simulator) -> Defaults:
    """For a method whose cost is the square of their number."""
    return {"features": "fourier"} if len(world.axes) <= 4 else {"features": "raw"}


def average_reward_alpha(task: LinearTask) -> float:
    """With no discount to damp it, the noise in the values is large beside the differences between actions."""
    return scaled(0.01, task.features)
