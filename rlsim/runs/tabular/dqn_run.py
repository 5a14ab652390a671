"""One run of deep Q-learning: a learner's run, with what a network adds to it."""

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
from rlsim.runs.snapshot import CurveSeries, LearningCurve, Snapshot
from rlsim.runs.tabular.episode_run import EpisodeRun

_STRIDE = 32  # steps between the first points of its own curves
_LOWEST_LOSS = 1e-12  # a logarithmic axis cannot show 0
_WEIGHTS, _OPTIMIZER = ("agent.own.online", "agent.own.frozen"), ("agent.own.training",)
_REPLAY = ("agent.own.stored", "agent.own.now")


class DQNRun(EpisodeRun):
    def __init__(self, setup: RunSetup, measured: bool = True) -> None:
        self._log = np.zeros((1, BINS, 2, 2))  # [bin]: the sum and the count of losses, and of overestimates
        super().__init__(setup, measured)
        self._stores = {**self._stores, "network-log": (ArrayKind.KEPT, self._log)}

    def advance(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        if not watch.pause_on_policy_change:
            return self._advance_and_log(until, watch)
        # An update may move any state's Q, so the whole network is read after each.
        were_best, plain = self._fresh_best(), watch._replace(pause_on_policy_change=False)
        while True:
            tick = int(self.now.ticks)
            stop = self._advance_and_log(until._replace(ticks=min(until.ticks, tick + 1)), plain)
            if stop is not StopReason.REACHED or self.now.ticks == tick:
                return stop
            if self._fresh_best() != were_best:
                self.stop = StopReason.BREAKPOINT
                return self.stop

    def change(self, setup: RunSetup) -> None:
        """What no longer fits starts afresh: the weights of another network, another optimizer's memory."""
        old, new = _outline(self.setup), _outline(setup)
        dropped = tuple(name for part in old if old[part] != new[part] for name in part)
        donor = copy(self)
        donor._stores = {name: store for name, store in self._stores.items() if not name.startswith(dropped)}
        EpisodeRun.change(donor, setup)
        self._become(donor)

    def snapshot(self) -> Snapshot:
        """A network has an answer for every state, visited or not."""
        self._refresh()
        snapshot = super().snapshot()
        assert snapshot.tables
        tables = replace(snapshot.tables, known=np.ones_like(snapshot.tables.known), pair_known=None)
        return replace(snapshot, tables=tables)

    def saved(self) -> SavedRun:
        self._refresh()
        return super().saved()

    def curves(self) -> dict[str, LearningCurve]:
        width = _STRIDE << shift_at(int(self.now.steps) // _STRIDE)
        loss, excess = (
            CurveSeries((np.flatnonzero(counts) + 1.0) * width, sums[counts > 0] / counts[counts > 0])
            for sums, counts in self._log[0].transpose(1, 2, 0)
        )
        own = {
            "loss": LearningCurve("Loss", "step", (replace(loss, y=loss.y.clip(min=_LOWEST_LOSS)),), log=True),
            "overestimation": LearningCurve(
                "Overestimation: max Q − V*", "step", (excess,), {"exact": 0.0}, exact=True
            ),
        }
        return own | super().curves()

    def _advance_and_log(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        while self._measured:
            count = int(self.now.steps) // _STRIDE
            shift = shift_at(count)
            mark = ((count >> shift) + 1 << shift) * _STRIDE
            stop = super().advance(until._replace(steps=min(until.steps, mark)), watch)
            if self.now.steps < mark:
                return stop
            self._record(count >> shift, _STRIDE << shift)
            if mark == capacity_at(count) * _STRIDE:
                merge_bins(self._log[0])
            if stop is not StopReason.REACHED:
                return stop
        return super().advance(until, watch)

    def _record(self, place: int, steps: int) -> None:
        now, (loss, excess) = self._run.agent.own.now, self._log[0, place]
        loss += now.losses, now.updates
        now.losses = now.updates = 0
        if place % (1 + self.mdp.state_count // (4 * steps)):  # reading a large world must not outweigh the learning
            return
        with suppress(InputError):
            exact = self.setup.problem.exact.values
            self._refresh()
            counted = self.mdp.live & np.isfinite(exact)
            excess += (self.mdp.per_state(np.maximum, self._run.agent.q) - exact)[counted].sum(), counted.sum()

    def _refresh(self) -> None:
        self._learner.refresh(self.mdp.table, self._batch.memory.agent)

    def _fresh_best(self) -> bytes:
        self._refresh()
        return self._best_actions().tobytes()

    def _message(self) -> str:
        return super()._message().replace("The values", "The network").replace("step size", "learning rate")


def outgrown(saved: SavedRun, old: RunSetup, new: RunSetup) -> bool:
    """Whether a saved run holds a network that a change has left without a place."""
    return "network-log" in saved.tables and _outline(old) != _outline(new)


def _outline(setup: RunSetup) -> dict[tuple[str, ...], object]:
    """What must stay the same for each part of the memory to be carried through a change."""
    given = setup.choice.parameters.model_dump()
    network = given["hidden"], given["inputs"], setup.problem.mdp.action_names
    return {_WEIGHTS: network, _OPTIMIZER: (network, given["optimizer"]), _REPLAY: given["buffer"]}
