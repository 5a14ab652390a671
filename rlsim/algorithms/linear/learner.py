"""What a linear method says about itself."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rlsim.algorithms.engine.action_selection import follow_behaviour
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.eligibility_traces import allocate_traces
from rlsim.algorithms.engine.episode_loop import Act
from rlsim.algorithms.engine.learner import LearnedTable, Learner, NoExtraState
from rlsim.algorithms.engine.world_algorithm import WorldAlgorithm
from rlsim.algorithms.engine.world_traits import WorldTraits
from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.algorithms.features.kind import StateSpace
from rlsim.algorithms.features.vectors import allocate_features
from rlsim.algorithms.linear import defaults as usual
from rlsim.algorithms.linear.expectation import ExpectedUpdate, PredictionProblem
from rlsim.algorithms.linear.state import LinearState, explore
from rlsim.algorithms.linear.task import LinearTask
from rlsim.core.algorithm import Algorithm
from rlsim.core.model import FrozenModel
from rlsim.core.subject import Capability
from rlsim.worlds.continuous.simulator import Dynamics, Simulator

EXPECTED_PSEUDOCODE = (
    "w ← its first values",
    "μ ← how often each s is visited",
    "For each sweep:",
    "  b − A w ← the mean update, for S ~ μ",
    "  w ← w + α (b − A w)",
)


@dataclass(frozen=True, kw_only=True, eq=False)
class LinearLearner(Learner):
    run: str = "rlsim.runs.linear.sampled_run:LinearRun"
    needs: Capability = Capability.EPISODES
    has_traces: bool = False
    operands: tuple[str, ...] = ("rho",)  # the numbers that its update records in `operands`
    allocate_own: Callable[[Allocator, Any, FeatureMap], Any] = lambda allocator, parameters, features: NoExtraState()
    automatic_alpha: Callable[[LinearTask], float | str]

    def features(self, parameters: Any, world: Dynamics) -> FeatureMap:
        return FeatureMap(parameters, StateSpace.of(world), 0 if self.predicts else len(world.action_names))

    def settled(self, task: LinearTask) -> FrozenModel:
        """The parameters with step sizes in the place of `auto`."""
        automatic = {"alpha": self.automatic_alpha, "beta": usual.tdc_beta}
        parameters: FrozenModel = task.parameters
        unsettled = (key for key in automatic if getattr(parameters, key, None) == "auto")
        return parameters.changed(**{key: automatic[key](task) for key in unsettled})

    def allocate_state(self, allocator: Allocator, parameters: Any, features: FeatureMap) -> LinearState[Any]:
        return LinearState(
            own=self.allocate_own(allocator, parameters, features),  # first, since it may refuse so many features
            w=allocator.kept("weights", features.weight_count, fill=parameters.first_weights(features)),
            features=allocate_features(allocator, features),
            traces=allocate_traces(allocator, features.weight_count if self.has_traces else 0),
            operands=allocator.record(**dict.fromkeys(self.operands, float)),
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class LinearControl(LinearLearner):
    family: str = "Linear control"
    act: Act = explore
    defaults: Callable[[WorldTraits], dict[str, Any]] = usual.finite_control
    continuous_defaults: Callable[[Simulator], dict[str, Any]] = usual.continuous_control
    automatic_alpha: Callable[[LinearTask], float | str] = usual.control_alpha


@dataclass(frozen=True, kw_only=True, eq=False)
class LinearPrediction(LinearLearner):
    family: str = "Linear prediction"
    act: Act = follow_behaviour
    learns: LearnedTable = LearnedTable.VALUES
    predicts: bool = True
    takes_policy: bool = True
    takes_behaviour: bool = True
    defaults: Callable[[WorldTraits], dict[str, Any]] = usual.finite_prediction
    continuous_defaults: Callable[[Simulator], dict[str, Any]] = usual.continuous_features
    automatic_alpha: Callable[[LinearTask], float | str] = usual.prediction_alpha
    expected: Callable[[PredictionProblem, Any], ExpectedUpdate]  # the mean of its updates

    def with_settings(self, parameters: Any) -> Algorithm:
        return self.in_expectation if parameters.updating == "expected" else self

    @cached_property
    def in_expectation(self) -> "ExpectedPrediction":
        return self.recast(
            ExpectedPrediction,
            sampled=self,
            run="rlsim.runs.linear.expected_run:ExpectedRun",
            needs=Capability.EPISODES | Capability.TABLE,
            pseudocode=EXPECTED_PSEUDOCODE,
            backup="state:s actions:π states:s′",
            unit="sweeps",
            from_experience=False,
            exactly_repeatable=False,
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class ExpectedPrediction(WorldAlgorithm):
    """A prediction method with `updating=expected`, which sweeps and takes no steps."""

    sampled: LinearPrediction

    def with_settings(self, parameters: Any) -> Algorithm:
        return self.sampled.with_settings(parameters)

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self.sampled, "in_expectation")
