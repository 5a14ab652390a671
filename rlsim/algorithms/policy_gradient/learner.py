"""What a policy gradient says about itself."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

from rlsim.algorithms.default_parameters import Defaults
from rlsim.algorithms.engine.action_selection import follow_policy
from rlsim.algorithms.engine.agent import AgentState
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.episode_loop import Act
from rlsim.algorithms.engine.learner import LearnedTable, Learner, NoExtraState
from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.algorithms.features.kind import StateSpace
from rlsim.algorithms.linear.defaults import continuous_features
from rlsim.algorithms.policy_gradient.model import draw_action
from rlsim.algorithms.policy_gradient.parameters import NO_NETWORK, PolicyParameters
from rlsim.algorithms.policy_gradient.softmax_policy import allocate_preferences
from rlsim.core.algorithm import Algorithm
from rlsim.core.errors import InputError
from rlsim.core.subject import Capability
from rlsim.mdp.typed_features import typed_by_action
from rlsim.worlds.continuous.simulator import Dynamics, Simulator


@dataclass(frozen=True, kw_only=True, eq=False)
class PolicyLearner(Learner):
    family: str = "Policy gradient"
    run: str = "rlsim.runs.policy_gradient.run:PolicyRun"
    needs: Capability = Capability.EPISODES
    learns: LearnedTable = LearnedTable.POLICY
    act: Act = draw_action
    exactly_repeatable: bool = False
    has_critic: bool = True
    usual_hidden: str = NO_NETWORK  # on a continuous world, unless features are chosen
    allocate_own: Callable[[Allocator, Any], Any] = lambda allocator, parameters: NoExtraState()
    move_note: Callable[[AgentState[Any]], str] = lambda agent: ""  # for a move that brings no update
    automatic: Callable[[Any, FeatureMap, Dynamics], Defaults]  # the step sizes that `auto` stands for

    def features(self, parameters: Any, world: Dynamics) -> FeatureMap:
        """A linear policy has a block of weights for each action, where a table or a network needs none."""
        if parameters.has_network and parameters.features == "world" and _has_action_features(world):
            raise InputError("hidden: a network reads a state's features, and this world's are typed for each action.")
        is_linear = not (parameters.is_table or parameters.has_network)
        return FeatureMap(parameters, StateSpace.of(world), len(world.action_names) if is_linear else 0)

    def settled(self, parameters: Any, world: Dynamics) -> PolicyParameters:
        """The parameters with step sizes in the place of `auto`."""
        unsettled = [key for key, value in parameters if value == "auto"]
        automatic = self.automatic(parameters, self.features(parameters, world), world) if unsettled else {}
        return cast(PolicyParameters, parameters.changed(**{key: automatic[key] for key in unsettled}))

    def defaults_beside(self, given: Defaults, defaults: Defaults, world: Dynamics) -> Defaults:
        """Features and hidden layers each suit whichever of them was given."""
        form: Defaults = {}
        hidden = given.get("hidden", NO_NETWORK if "features" in given else self.usual_hidden)
        if isinstance(world, Simulator) and hidden != NO_NETWORK:
            form = {"features": "scaled", "hidden": hidden}
        elif isinstance(world, Simulator):
            form = continuous_features(world)
        elif world.typed_features and not (given.get("hidden", NO_NETWORK) != NO_NETWORK and typed_by_action(world)):
            form = {"features": "world"}
        return defaults | form


@dataclass(frozen=True, kw_only=True, eq=False)
class StepwiseLearner(PolicyLearner):
    """On a table it has a kernel of its own, which knows nothing of features."""

    general: "StepwiseLearner | None" = None  # of the tabular form: the learner that it is a form of

    def with_settings(self, parameters: Any) -> Algorithm:
        general = self.general or self
        return general.tabular if parameters.is_table else general

    @cached_property
    def tabular(self) -> "StepwiseLearner":
        def allocate(allocator: Allocator, parameters: Any) -> Any:
            return allocate_preferences(allocator, own=self.allocate_own(allocator, parameters))

        run, needs = "rlsim.runs.policy_gradient.run:PreferenceRun", Capability.EPISODES | Capability.STATES
        return replace(
            self, general=self, run=run, needs=needs, act=follow_policy, allocate=allocate, exactly_repeatable=True
        )

    def defaults_beside(self, given: Defaults, defaults: Defaults, world: Dynamics) -> Defaults:
        defaults = super().defaults_beside(given, defaults, world)
        is_table = self.parameters.checked(defaults | given).is_table  # type: ignore[attr-defined]
        return defaults if is_table else defaults | {"alpha": "auto", "value_alpha": "auto"}

    def __reduce__(self) -> tuple[Any, ...]:
        return _stepwise_named, (self.name, self.general is not None)


@dataclass(frozen=True, kw_only=True, eq=False)
class ClippedLearner(PolicyLearner):
    """It starts as a reference policy, and its parameter `kl` keeps it near that."""

    takes_policy: bool = True
    policy_title: str = "Reference policy"
    regularized: bool = True
    run: str = "rlsim.runs.policy_gradient.run:RolloutRun"
    phases: tuple[str, ...] = ("Roll out", "Learn")


def _stepwise_named(name: str, is_tabular: bool) -> Algorithm:
    from rlsim.algorithms.catalogue import ALGORITHMS

    general = cast(StepwiseLearner, ALGORITHMS[name])
    return general.tabular if is_tabular else general


def _has_action_features(world: Dynamics) -> bool:
    return not isinstance(world, Simulator) and typed_by_action(world)
