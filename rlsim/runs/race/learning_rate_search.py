"""Learning rates that suit a landscape, found by trying them."""

import numpy as np

from rlsim.algorithms.catalogue import choose
from rlsim.core.algorithm import AlgorithmChoice
from rlsim.optimization.landscapes.descent import DescentPath, descend, step_streams
from rlsim.optimization.landscapes.loss import LandscapeLoss
from rlsim.optimization.landscapes.model import Landscape
from rlsim.optimization.optimizers.catalogue import optimizer_settings
from rlsim.runs.race.paths import start_of

_USUAL = ("sgd", "momentum", "rmsprop", "adam")
_RATES = [float(f"{digit}e{power}") for power in range(-10, 2) for digit in (1, 2, 5)]
_TERMS_PER_TRIAL = 100_000
_NEARLY = 0.999
_LONGEST_STRIDE = 0.1  # of the view's diagonal


def default_racers(landscape: Landscape) -> tuple[str, ...]:
    """The optimizers that a landscape opens with, as `-a` texts: its own, or else four common ones."""
    return landscape.racers or tuple(racer_text(landscape, name) for name in _USUAL)


def racer_text(landscape: Landscape, name: str) -> str:
    """The `-a` text with which an optimizer joins the race on a landscape."""
    listed = [text for text in landscape.racers if text.partition(":")[0] == name]
    return listed[0] if listed else with_tuned_rate(landscape, choose(name)).text


def with_tuned_rate(landscape: Landscape, choice: AlgorithmChoice) -> AlgorithmChoice:
    """`choice` with the smallest constant learning rate that descends nearly as far as the best one does."""
    draws = step_streams(0, min(landscape.steps, _TERMS_PER_TRIAL // LandscapeLoss.of(landscape).terms))
    start = start_of(landscape, 0)
    trials = (optimizer_settings(choice.algorithm.name, **dict(choice.parameters) | {"lr": lr}) for lr in _RATES)
    gains = np.array([_gain(landscape, descend(landscape, trial, start, draws)) for trial in trials])
    if gains.max() <= 0:
        return choice
    return choice.changed(lr=_RATES[int(np.argmax(gains >= _NEARLY * gains.max()))])


def _gain(landscape: Landscape, path: DescentPath) -> float:
    """How far the loss fell, by the last tenth of the path.

    A path gains nothing if it ends far out of view, or leaps about: finding a deeper well that way is only luck.
    """
    low, high = np.reshape(landscape.bounds, (2, 2)).T
    strayed = (np.abs(path.trace.theta[-1] - (low + high) / 2) > high - low).any()
    strides = np.hypot(*np.diff(path.trace.theta, axis=0).T) / np.hypot(*(high - low))
    if path.diverged or strayed or strides.max(initial=0) > _LONGEST_STRIDE:
        return 0.0
    return float(path.loss[0] - path.loss[-1 - path.steps // 10 :].mean())
