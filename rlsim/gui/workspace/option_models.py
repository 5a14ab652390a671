"""The subsets of a run's options that forms show."""

from typing import Annotated, Literal

from pydantic import Field

from rlsim.core.model import FrozenModel, Knob
from rlsim.runs.options import RunOptions, Seed


class SeedOptions(FrozenModel):
    seed: Seed = 0


class EpisodeOptions(SeedOptions):
    max_episode_steps: Annotated[int | None, Knob()] = RunOptions.model_fields["max_episode_steps"]  # type: ignore[assignment]


class PredictionOptions(EpisodeOptions):
    policy: Annotated[Literal["uniform", "optimal", "painted"], Knob(main=True)] = Field(
        default="uniform", title="Policy", description="The policy to evaluate, or to start from."
    )
