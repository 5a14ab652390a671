"""How far a run has got, in words."""

from rlsim.core.words import counted
from rlsim.runs.metrics import count_name
from rlsim.runs.snapshot import Snapshot


def progress_text(snapshot: Snapshot) -> str:
    counts = snapshot.counts
    return {
        "episodes": f"{counted(counts.episodes, 'episode')} · {counted(counts.steps, 'step')}",
        "sweeps": f"{counted(counts.sweeps, 'sweep')} · {counted(counts.ticks, 'backup')}",
        "steps": counted(counts.steps, count_name(snapshot.setup, "steps")),
    }[snapshot.setup.choice.algorithm.unit]
