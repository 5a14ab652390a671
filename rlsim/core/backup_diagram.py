"""Backup diagrams (Sutton and Barto, section 3.5), which an algorithm declares in one line of text.

Each word is one level of the tree, from the top down, with an optional label: `action:S,A state:R,S′ max` is
Q-learning. `(state action)*4` repeats some levels. `TREE = weight | TREE = weight` sets several trees side by side.
"""

import re
from dataclasses import dataclass
from enum import StrEnum


class BackupLevel(StrEnum):
    STATE = "state"  # one sampled state
    ACTION = "action"  # one sampled action
    STATES = "states"  # every next state, weighted by its probability
    ACTIONS = "actions"  # every action, weighted by the policy
    MAX = "max"  # every action, of which the best counts
    POLICY = "policy"  # every action, whose probabilities are what is updated
    MORE = "..."
    END = "end"  # the terminal state

    @property
    def branches(self) -> bool:
        return self in (self.STATES, self.ACTIONS, self.MAX, self.POLICY)


@dataclass(frozen=True)
class BackupTree:
    levels: tuple[BackupLevel, ...]
    labels: tuple[str, ...]  # one for each level
    weight: str = ""  # its share of a compound update, such as 1−λ


_MAX_REPEATS = 2  # more are drawn as the first and the last, with dots between them
_USUAL_LABELS = {"max": "max", "policy": "π"}


def parse_backup(text: str) -> tuple[BackupTree, ...]:
    text = re.sub(r"\(([^()]*)\)\*(\d+)", lambda found: _repeated(found[1], int(found[2])), text)
    return tuple(_parse_tree(part) for part in text.split("|") if part.strip())


def _repeated(words: str, count: int) -> str:
    return " ".join([words] * count if count <= _MAX_REPEATS else [words, "...", words])


def _parse_tree(text: str) -> BackupTree:
    words, _, weight = text.partition("=")
    kinds, _, labels = zip(*(word.partition(":") for word in words.split()), strict=True)
    shown = (label.replace(",", ", ") or _USUAL_LABELS.get(kind, "") for kind, label in zip(kinds, labels, strict=True))
    return BackupTree(tuple(map(BackupLevel, kinds)), tuple(shown), weight.strip())
