"""How far a run has got, in words."""

from rlsim.core.words import counted
from rlsim.runs.snapshot import Snapshot


def progress_text(snapshot: Snapshot) -> str:
    counts = snapshot.counts
    return {
        "episodes": f"{counted(counts.episodes, 'episode')} · {counted(counts.steps, 'step')}",
        "sweeps": f"{counted(counts.sweeps, 'sweep')} · {counted(counts.ticks, 'backup')}",
        "steps": counted(counts.steps, snapshot.setup.choice.algorithm.step_name),
    }[snapshot.setup.choice.algorithm.unit]
