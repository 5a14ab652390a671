"""The path that a method's policy takes through the plane of KL divergence and true reward, on a text world."""

from typing import NamedTuple

import numpy as np

from rlsim.algorithms.catalogue import with_defaults
from rlsim.core.arrays import Floats
from rlsim.core.progress import Breakpoints, CancelCheck, RunLimit, StopReason, never_cancelled
from rlsim.core.subject import Subject
from rlsim.mdp.exact.frontier import kl_and_reward
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.metrics import KL_PATH
from rlsim.runs.options import RunOptions
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import Snapshot
from rlsim.runs.start import start_run
from rlsim.worlds.text import TextWorld

USUAL_STEPS, USUAL_KL = 300_000, 0.5
_MAX_KEPT = 30
_GROWTH = 1.2  # from one point's tick to the next's
_LONGEST_STRIDE = 50_000  # in ticks, so that the work can be cancelled


class MethodPath(NamedTuple):
    kl: Floats
    reward: Floats


def trace(
    setup: RunSetup, steps: int = USUAL_STEPS, meanwhile: CancelCheck = never_cancelled
) -> tuple[MethodPath, Snapshot]:
    """Run a learner for so many steps, and any other method to its end."""
    run, points, ticks = start_run(setup), [], 0
    until = RunLimit(steps=steps) if setup.choice.algorithm.from_experience else RunLimit()
    while (stop := run.advance(until._replace(ticks=ticks), Breakpoints())) is not StopReason.DIVERGED:
        if tables := run.snapshot().tables:
            points.append(kl_and_reward(run.setup.problem.mdp, tables.policy))
        if stop is not StopReason.REACHED or run.counts.ticks < ticks:
            break
        ticks = min(int(ticks * _GROWTH) + 1, ticks + max(_LONGEST_STRIDE, ticks // 100))
        meanwhile()
    if "tuner" in dict(setup.choice.parameters):  # the judging is no part of its path
        del points[:-1]
    own = run.curves().get(KL_PATH)
    return MethodPath(*((own.series[0].x, own.series[0].y) if own else np.transpose(points))), run.snapshot()


class UsualMethods(NamedTuple):
    """PPO, GRPO and DPO on one world. Their paths are kept, since a picture of them is painted again and again."""

    world: str  # as JSON
    algorithms: tuple[tuple[str, str], ...]  # each title, and its text for `-a`
    seed: int

    @staticmethod
    def like(subject: Subject, setup: RunSetup | None) -> "UsualMethods":
        """At the β of a run. If that learns from judgements, so do they, from as many."""
        given = dict(setup.choice.parameters) if setup else {}
        kl = f"kl={(setup and setup.kl) or USUAL_KL}"
        texts = {"PPO": f"ppo:{kl}", "GRPO": f"grpo:{kl}", "DPO": f"dpo:{kl}"}
        if "tuner" in given:
            judge = f"{kl},queries={given['queries']},noise={given['noise']}"
            tuned = f"rlhf:{judge},reward_of={given['reward_of']},tuner="
            texts = {"RLHF by PPO": f"{tuned}ppo", "RLHF by GRPO": f"{tuned}grpo", "DPO": f"dpo:{judge}"}
        elif setup and "queries" in given:
            texts["DPO"] = setup.choice.text
        return UsualMethods(subject.model_dump_json(), tuple(texts.items()), setup.options.seed if setup else 0)

    @property
    def is_traced(self) -> bool:
        return self in _traced

    def paths(self, meanwhile: CancelCheck = never_cancelled) -> dict[str, MethodPath]:
        if (paths := _traced.get(self)) is None:
            problem, paths = CompiledWorld(TextWorld.model_validate_json(self.world), self.seed), {}
            for title, text in self.algorithms:
                options = RunOptions(algorithms=(with_defaults(text, problem.mdp),), seed=self.seed)
                paths[title] = trace(RunSetup(problem, options), meanwhile=meanwhile)[0]
            for oldest in list(_traced)[:-_MAX_KEPT]:
                _traced.pop(oldest, None)
            _traced[self] = paths
        return paths


_traced: dict[UsualMethods, dict[str, MethodPath]] = {}
