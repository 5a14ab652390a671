"""What the random user must be seen to reach, if a long run is to say anything about it."""

from rlsim.algorithms.catalogue import ALGORITHMS
from rlsim.files.formats.world_file import KINDS

WANTED = {
    *KINDS,
    "function",
    *(algorithm.family for algorithm in ALGORITHMS.values()),
    *("timed changes", "shaping", "import previews", "homework", "policy files", "tables", "pictures", "web pages"),
}


def features_in_use(board):
    """Only a run that has begun counts."""
    if (snapshot := board.snapshot) and snapshot.counts.ticks:
        yield from (board.subject.kind, snapshot.setup.choice.algorithm.family)
        yield from ["timed changes"] if snapshot.setup.stage else []
        yield from ["shaping"] if board.mdp and board.mdp.unshaped else []
