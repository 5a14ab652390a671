"""One run of deep Q-learning, which adds curves of the loss and of overestimation to a learner's run."""

from contextlib import suppress
from copy import copy
from dataclasses import replace

import numpy as np

from rlsim.algorithms.engine.allocator import ArrayKind
from rlsim.core.errors import InputError
from rlsim.core.progress import Breakpoints, RunLimit, StopReason
from rlsim.runs.binned_log import BINS, capacity_at, merge_bins, shift_at
from rlsim.runs.options import SavedRun
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import CurveSeries, LearningCurve
from rlsim.runs.tabular.approximate_run import ApproximateRun
from rlsim.runs.tabular.episode_run import EpisodeRun

_STRIDE = 32  # steps between the first points of its own curves
_LOWEST_LOSS = 1e-12  # a logarithmic axis cannot show 0
# How the names of the stores begin, for each part that a change can reset.
_WEIGHTS, _OPTIMIZER = ("online-", "target-", "agent.extra.target_q"), ("optimizer-",)
_REPLAY = ("agent.extra.replay_buffer", "agent.extra.counts")


class DQNRun(ApproximateRun):
    def __init__(self, setup: RunSetup, measured: bool = True) -> None:
        self._log = np.zeros((1, BINS, 2, 2))  # [bin]: the sum and the count of losses, and of overestimates
        super().__init__(setup, measured)
        self._stores = {**self._stores, "network-log": (ArrayKind.KEPT, self._log)}

    def change(self, setup: RunSetup) -> None:
        """Reset what no longer fits: the weights if the network changed, its moments if the optimizer changed."""
        old, new = _requirements(self.setup), _requirements(setup)
        dropped = tuple(name for part in old if old[part] != new[part] for name in part)
        carried = copy(self)
        carried._stores = {name: store for name, store in self._stores.items() if not name.startswith(dropped)}
        EpisodeRun.change(carried, setup)
        self._replace_with(carried)

    def curves(self) -> dict[str, LearningCurve]:
        width = _STRIDE << shift_at(int(self.progress.steps) // _STRIDE)
        loss, overestimate = (
            CurveSeries((np.flatnonzero(counts) + 1.0) * width, sums[counts > 0] / counts[counts > 0])
            for sums, counts in self._log[0].transpose(1, 2, 0)
        )
        curves = {
            "loss": LearningCurve("Loss", "step", (replace(loss, y=loss.y.clip(min=_LOWEST_LOSS)),), log=True),
            "overestimation": LearningCurve(
                "Overestimation: max Q − V*", "step", (overestimate,), {"exact": 0.0}, exact=True
            ),
        }
        return curves | super().curves()

    def _advance_unwatched(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        while self._measured:
            count = int(self.progress.steps) // _STRIDE
            shift = shift_at(count)
            mark = ((count >> shift) + 1 << shift) * _STRIDE
            stop = super()._advance_unwatched(until._replace(steps=min(until.steps, mark)), watch)
            if self.progress.steps < mark:
                return stop
            self._record(count >> shift, _STRIDE << shift)
            if mark == capacity_at(count) * _STRIDE:
                merge_bins(self._log[0])
            if stop is not StopReason.REACHED:
                return stop
        return super()._advance_unwatched(until, watch)

    def _record(self, place: int, steps: int) -> None:
        counts, (loss, overestimate) = self._run.agent.extra.counts, self._log[0, place]
        loss += counts.losses, counts.updates
        counts.losses = counts.updates = 0
        if place % (1 + self.mdp.state_count // (4 * steps)):  # reading a large world must not outweigh the learning
            return
        with suppress(InputError):
            exact = self.setup.problem.exact.values
            self._refresh()
            counted = self.mdp.live & np.isfinite(exact)
            overestimate += (self.mdp.per_state(np.maximum, self._run.agent.q) - exact)[counted].sum(), counted.sum()

    def _divergence(self) -> str:
        return f"The network diverged at step {self.progress.steps:,}. Try a smaller learning rate, or smaller rewards."


def outgrown(saved: SavedRun, old: RunSetup, new: RunSetup) -> bool:
    """Whether a saved run holds a network that no longer fits the new setup."""
    return "network-log" in saved.tables and _requirements(old) != _requirements(new)


def _requirements(setup: RunSetup) -> dict[tuple[str, ...], object]:
    """For each group of stores, the settings that must stay the same for it to survive a change."""
    given = setup.choice.parameters.model_dump()
    network = given["hidden"], given["inputs"], setup.problem.mdp.action_names
    return {_WEIGHTS: network, _OPTIMIZER: (network, given["optimizer"]), _REPLAY: given["buffer"]}
