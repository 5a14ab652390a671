"""Where a learned policy came from, as a policy file records it."""

from typing import Any

from rlsim.runs.snapshot import Snapshot


def policy_source(snapshot: Snapshot) -> dict[str, Any]:
    choice, counts = snapshot.setup.choice, snapshot.counts
    source: dict[str, Any] = {
        "algorithm": choice.algorithm.name,
        "parameters": choice.parameters.model_dump(mode="json"),
    }
    if choice.algorithm.unit == "sweeps":
        source["sweeps"] = counts.sweeps
    else:
        source |= {"seed": snapshot.setup.options.seed, "episodes": counts.episodes, "steps": counts.steps}
    if given := snapshot.setup.options.model_dump(mode="json", exclude={"algorithms", "seed"}, exclude_defaults=True):
        source["options"] = given
    if counts.cut:
        source["cut"] = counts.cut
    if snapshot.steered:
        source["steered"] = True
    if snapshot.message:
        source["note"] = snapshot.message
    return source
