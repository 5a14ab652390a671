"""One run of deep Q-learning, which adds curves of the loss and of overestimation to a learner's run."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import cast

import numpy as np

from rlsim.algorithms.dqn.function import QNetwork
from rlsim.algorithms.dqn.inputs import StateInputs, observation_inputs, state_inputs
from rlsim.algorithms.dqn.state import DQNParameters
from rlsim.algorithms.engine.allocator import ArrayKind
from rlsim.algorithms.engine.network_view import Gauge, NetworkView
from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.core.errors import InputError
from rlsim.core.phrases import count_phrase
from rlsim.core.progress import Breakpoints, RunLimit, StopReason
from rlsim.numerics.nested_arrays import row
from rlsim.optimization.networks.layers import layers_of
from rlsim.runs.binned_log import BINS, capacity_at, merge_bins, shift_at
from rlsim.runs.options import SavedRun
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import CurveSeries, LearningCurve, Snapshot
from rlsim.runs.tabular.approximate_run import ApproximateRun
from rlsim.runs.tabular.run_batch import RunBatch

_STRIDE = 32  # steps between the first points of its own curves
_LOWEST_LOSS = 1e-12  # a logarithmic axis cannot show 0
# How the names of the stores begin, for each part that a change can reset.
_WEIGHTS, _OPTIMIZER = ("online-", "target-", "agent.extra.target_q"), ("optimizer-",)
_REPLAY = ("agent.extra.replay_", "agent.extra.counts")
_STUCK = "At γ = 1 a network can stay stuck, if its errors exceed the cost of a step. Tiles are steadier."


class DQNBatch(RunBatch):
    @cached_property
    def inputs(self) -> FeatureMap | StateInputs:
        kind = cast(DQNParameters, self.settings).inputs
        return observation_inputs(self.simulator, kind) if self.simulator else state_inputs(self.mdp, kind)

    def refresh(self) -> None:
        if not self.simulator:
            super().refresh()

    def function(self) -> QNetwork:
        dqn = self.run_state.agent.extra
        layers = layers_of(row(dqn.online, 0), dqn.network.widths[0].tolist())
        return QNetwork(
            self.inputs, layers, self.mdp.action_names, self.simulator.axes if self.simulator else ("state",)
        )


class DQNRun(ApproximateRun):
    batch_class = DQNBatch
    _batch: DQNBatch

    def __init__(self, setup: RunSetup, measured: bool = True) -> None:
        self._log = np.zeros((1, BINS, 2, 2))  # [bin]: the sum and the count of losses, and of estimates
        super().__init__(setup, measured)
        self._stores = {**self._stores, "network-log": (ArrayKind.KEPT, self._log)}

    def _outdated_stores(self, setup: RunSetup) -> tuple[str, ...]:
        """The weights if the network changed, and its moments if the optimizer changed."""
        old, new = _requirements(self.setup), _requirements(setup)
        return tuple(name for part in old if old[part] != new[part] for name in part)

    def snapshot(self) -> Snapshot:
        snapshot, dqn, inputs = super().snapshot(), self._run.agent.extra, self._batch.inputs
        drawn = dqn.batch[: dqn.counts.drawn]
        names = inputs.space.axes if isinstance(inputs, FeatureMap) else inputs.names or inputs.states
        batch = dqn.replay_points[drawn["place"], 0].astype(float) if self._batch.simulator else drawn["state"].copy()
        layers = cast(QNetwork, snapshot.function).layers
        return replace(snapshot, networks=(NetworkView("q", layers, inputs.at, names, batch, self._gauges()),))

    def curves(self) -> dict[str, LearningCurve]:
        width = _STRIDE << shift_at(int(self.progress.steps) // _STRIDE)
        loss, estimate = (
            CurveSeries((np.flatnonzero(counts) + 1.0) * width, sums[counts > 0] / counts[counts > 0])
            for sums, counts in self._log[0].transpose(1, 2, 0)
        )
        curves = {"loss": LearningCurve("Loss", "step", (replace(loss, y=loss.y.clip(min=_LOWEST_LOSS)),), log=True)}
        if self._batch.simulator:
            return super().curves() | curves | {"mean-q": LearningCurve("Mean Q of its batches", "step", (estimate,))}
        excess = LearningCurve("Overestimation: max Q − V*", "step", (estimate,), {"exact": 0.0}, exact=True)
        return curves | {"overestimation": excess} | super().curves()

    def _message(self) -> str:
        world = self._batch.simulator
        is_stuck = world and world.costly_steps and world.gamma == 1 and self.progress.cut > 1
        return f"{super()._message()} {_STUCK}" if is_stuck else super()._message()

    def _gauges(self) -> tuple[Gauge, Gauge]:
        dqn, settings = self._run.agent.extra, cast(DQNParameters, self._batch.settings)
        held, since = min(int(dqn.counts.stored), settings.buffer), int(dqn.training.steps[0]) % settings.copy_every
        replay = Gauge("Replay buffer", f"{held:,} of {settings.buffer:,}", held / settings.buffer)
        wait = f"copy in {count_phrase(settings.copy_every - since, 'update')}"
        target = Gauge("Target network", wait, since / settings.copy_every)
        return (
            replay if settings.replay else Gauge(replay.title, "off: only the last step"),
            target if settings.target_network else Gauge(target.title, "off: the targets move"),
        )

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
        counts, (loss, estimate) = self._run.agent.extra.counts, self._log[0, place]
        loss += counts.losses, counts.updates
        if self._batch.simulator:
            estimate += counts.values, counts.updates
        counts.losses = counts.values = counts.updates = 0
        # Reading a large world must not outweigh the learning.
        if self._batch.simulator or place % (1 + self.mdp.state_count // (4 * steps)):
            return
        with suppress(InputError):
            exact = self.setup.problem.exact.values
            self._refresh()
            counted = self.mdp.live & np.isfinite(exact)
            estimate += (self.mdp.per_state(np.maximum, self._run.agent.q) - exact)[counted].sum(), counted.sum()

    def _divergence(self) -> str:
        return f"The network diverged at step {self.progress.steps:,}. Try a smaller learning rate, or smaller rewards."


def outgrown(saved: SavedRun, old: RunSetup, new: RunSetup) -> bool:
    """Whether a saved run holds a network that no longer fits the new setup."""
    return "network-log" in saved.tables and _requirements(old) != _requirements(new)


def _requirements(setup: RunSetup) -> dict[tuple[str, ...], object]:
    """For each group of stores, the settings that must stay the same for it to survive a change."""
    given = setup.choice.parameters.model_dump()
    network = given["hidden"], given["inputs"], setup.problem.dynamics.action_names
    return {_WEIGHTS: network, _OPTIMIZER: (network, given["optimizer"]), _REPLAY: given["buffer"]}
