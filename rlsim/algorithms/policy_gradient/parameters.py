"""The parameters that policy gradients share."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from rlsim.algorithms.engine.network_setup import Batch, OptimizerName, check_hidden
from rlsim.algorithms.engine.parameters import LearningParameters
from rlsim.algorithms.linear.parameters import WeightParameters
from rlsim.core.model import Knob
from rlsim.numerics.schedules import Scheduled

NO_NETWORK = "none"


def _check_hidden(given: Any) -> str:
    return NO_NETWORK if str(given).strip().lower() in ("", "0", NO_NETWORK) else check_hidden(given)


_STEP_SIZE = Scheduled(most=1, by_visits=True, automatic=True)
CriticStepSize = Annotated[
    float | str,
    _STEP_SIZE,
    Field(title="Step for V", description="How fast the state values, which judge the actions, are learned."),
    Knob("β", (0.0001, 1), log=True, main=True),
]
RATE = Scheduled(automatic=True, clock="updates", restarts=True)


class PolicyParameters(WeightParameters):
    """What the preferences are made of: a table, weights on features, or a network that reads the features."""

    hidden: Annotated[str, BeforeValidator(_check_hidden), Knob()] = Field(
        default=NO_NETWORK,
        title="Hidden layers",
        description="Their sizes, such as 32 or 64x64, for a network that reads the features; or none.",
    )

    @property
    def has_network(self) -> bool:
        return self.hidden != NO_NETWORK

    @property
    def is_table(self) -> bool:
        return self.features == "one-hot" and not self.has_network

    def idle_knobs(self) -> dict[str, str]:
        is_linear = not (self.is_table or self.has_network)
        return super().idle_knobs() | ({} if is_linear else {"weights": "features is not one-hot, and hidden=none"})


class StepwiseParameters(PolicyParameters, LearningParameters):
    """Of a method that takes a plain gradient step for each move."""

    alpha: Annotated[
        float | str,
        _STEP_SIZE,
        Field(title="Step size", description="How far the policy moves along its gradient. `auto` suits the features."),
        Knob("α", (0.0001, 1), log=True, main=True),
    ] = 0.1

    @model_validator(mode="after")
    def _counts_only_in_a_table(self) -> Self:
        for key, value in self:
            if str(value).startswith(("average", "visits")) and not self.is_table:
                raise ValueError(f"{key}: only a table has visits to count. Give a number, a schedule or auto.")
        return self

    def idle_knobs(self) -> dict[str, str]:
        return super().idle_knobs() | ({} if self.is_table else {"initial": "features=one-hot and hidden=none"})


class ClippedParameters(PolicyParameters):
    """Of a method that climbs the clipped objective, in batches."""

    lr: Annotated[float | str, RATE, Knob("lr", (1e-5, 1), log=True, main=True)] = Field(
        default="auto", title="Learning rate", description="How far one batch moves the policy. `auto` suits its form."
    )
    clip_range: Annotated[float, Knob("ε", (0, 1), main=True, zero="off")] = Field(
        default=0.2,
        ge=0,
        title="Clip",
        description="A ratio beyond 1 ± ε earns nothing more. 0 turns clipping off.",
    )
    kl: Annotated[float, Knob("β", (0, 4), main=True)] = Field(
        default=0.0,
        ge=0,
        le=1e9,
        title="KL penalty",
        description="Each reward is lowered by β times log(π / reference), which keeps π near the reference policy.",
    )
    epochs: Annotated[int, Knob("K", (1, 32))] = Field(
        default=4, ge=1, le=1_000, title="Epochs", description="How many times each stored step is learned from."
    )
    batch: Batch = 32
    entropy: Annotated[float | str, Scheduled(most=1e9, automatic=True, clock="steps"), Knob("c", (0, 1))] = Field(
        default="auto",
        title="Entropy bonus",
        description="The weight of the policy's entropy in the objective. It keeps the agent exploring.",
    )
    optimizer: OptimizerName = "adam"
