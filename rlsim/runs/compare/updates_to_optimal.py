"""How many updates a learner makes before its policy is first optimal (Sutton and Barto, example 8.4)."""

from collections.abc import Iterator

import numpy as np

from rlsim.algorithms.engine.episode_loop import LoopOptions
from rlsim.core.arrays import Ints
from rlsim.runs.compare.points import measured_counts
from rlsim.runs.compare.seed_block import CurveChunk, ExactMetrics, FailureCounts, SeedBlockRunner
from rlsim.runs.metrics import value_at_start
from rlsim.runs.tabular.run_batch import LogSizes

_ROUNDING = 1e-6  # of the optimal value of the start


class UpdatesRunner(SeedBlockRunner):
    """A run's curve counts its updates, and is flat from the first point at which its policy is optimal."""

    def block(self, seeds: Ints, failures: FailureCounts) -> Iterator[CurveChunk]:
        batch, counts, arms = (
            self._batch(self.setup, seeds, LogSizes()),
            measured_counts(self._comparison),
            self._arms(seeds),
        )
        best = value_at_start(self.setup, self.setup.problem.exact.values) if arms is None else arms.max(axis=1)
        enough = np.broadcast_to(best * (1 - _ROUNDING * np.sign(best)), len(seeds))
        updates, searching = np.zeros((len(seeds), len(counts))), np.ones(len(seeds), bool)
        for point, count in enumerate(counts):
            yield from self._advance_to(batch, int(count), LoopOptions())
            agent = batch.run_state.agent
            updates[searching, point:] = agent.pair_visits[searching].sum(axis=1, keepdims=True)
            values = ExactMetrics(self.setup, None if arms is None else arms[searching])
            for _ in values.add_policies(batch.policies()[searching]):
                yield CurveChunk(0, np.zeros((0, 0)), count / counts[-1])
            searching[searching] = ~(values.all() >= enough[searching])
            if not searching.any():
                break
        yield CurveChunk(0, updates, 1)
        self._count_failures(batch, failures)
        failures["unfinished"] = int(searching.sum())
