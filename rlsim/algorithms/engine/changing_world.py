"""What the episode loop does after a step in a world that drifts, or that is about to change."""

import math

from rlsim.algorithms.engine.agent import Step
from rlsim.core.arrays import Floats, Record
from rlsim.numerics.jit import rule
from rlsim.numerics.random_streams import RandomStream, normal


@rule
def drift_means(step: Step, means: Floats, walk: Floats, gap: Floats, deviation: float, random: RandomStream) -> None:
    """Move every arm's mean by a normal step, and pay and judge this pull by the means as they now are."""
    best = -math.inf
    for arm in range(len(walk)):
        walk[arm] += deviation * normal(random)
        best = max(best, means[arm] + walk[arm])
    step.reward += walk[step.pair]
    if len(gap) > 0:
        gap[step.pair] = best - (means[step.pair] + walk[step.pair])


@rule
def end_episode_for_change(step: Step, progress: Record) -> None:
    """Truncate the episode, so that a learner can finish with the steps that it has stored. No time limit cut it."""
    if not step.terminated and not step.truncated:
        step.truncated = True
        progress.cut -= 1
