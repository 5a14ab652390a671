"""How far a run has got, in words."""

from rlsim.runs.snapshot import Snapshot


def progress_text(snapshot: Snapshot) -> str:
    counts = snapshot.counts
    return {
        "episodes": f"{_counted(counts.episodes, 'episode')} · {_counted(counts.steps, 'step')}",
        "sweeps": f"{_counted(counts.sweeps, 'sweep')} · {_counted(counts.ticks, 'backup')}",
        "steps": _counted(counts.steps, snapshot.setup.choice.algorithm.step_name),
    }[snapshot.setup.choice.algorithm.unit]


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
