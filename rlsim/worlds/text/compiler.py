"""A text world's table: the tree of every response, with the pre-trained model as its reference policy."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from rlsim.mdp.responses import NO_PAIR, Responses
from rlsim.mdp.state_names import StateNameList
from rlsim.mdp.table import MDP, Table
from rlsim.worlds.text.bigrams import END, Bigrams


def compile_text(
    bigrams: Bigrams, prompts: Sequence[str], max_words: int, scores: Mapping[str, float], repeat_penalty: float
) -> MDP:
    """States are numbered by length, the prompts first. `END` ends an episode without moving."""
    vocabulary = (*bigrams, END)
    number = {word: index for index, word in enumerate(vocabulary)}
    asked = Counter(" ".join(prompt.split()) for prompt in prompts)
    names = [_root_name(prompt, list(asked), bigrams, max_words) for prompt in asked]
    # Per state: its last word, its prompt's number, and the pairs that led to it.
    nodes = [(prompt.split()[-1], index, tuple[int, ...]()) for index, prompt in enumerate(asked)]
    actions: list[int] = []
    first_pair, arrivals, reference = [0], [], []
    paths, path_prompts = [], []
    for state, (last_word, prompt, path) in enumerate(nodes):  # the list grows as it is read
        followers = bigrams[last_word] if len(path) < max_words else Counter()
        total = followers.total()
        for word, count in followers.items():
            longer = (*path, len(actions))
            actions.append(number[word])
            reference.append(count / total)
            arrivals.append(state if word == END else len(nodes))
            if word != END:
                nodes.append((word, prompt, longer))
                names.append(f"{names[state]} {word}")
            if word == END or len(longer) == max_words:
                paths.append(longer + (NO_PAIR,) * (max_words - len(longer)))
                path_prompts.append(prompt)
        first_pair.append(len(actions))

    action, shares = np.array(actions), np.array(list(asked.values())) / len(prompts)
    responses = Responses(tuple(names[: len(asked)]), vocabulary, action, np.array(paths), np.array(path_prompts))
    word_scores = np.array([scores.get(word, 0.0) for word in vocabulary])
    earned = (word_scores[responses.words] * responses.is_new).sum(axis=1) - repeat_penalty * responses.repeats
    ones, ends = np.ones(len(action)), responses.on_last_pairs(np.ones(len(earned)))
    table = Table.of(
        first_pair, np.arange(len(action) + 1), ones, arrivals, responses.on_last_pairs(earned), 0 * ones, ends
    )
    start = np.pad(shares, (0, len(nodes) - len(shares)))
    return MDP(
        table, 1.0, start, StateNameList(names), vocabulary, action, reference=np.array(reference), responses=responses
    )


def _root_name(prompt: str, prompts: Sequence[str], bigrams: Bigrams, max_words: int) -> str:
    """A prompt that is also the start of a response to another prompt ends in a bar, so that no two states share a
    name."""
    words = prompt.split()
    for length in range(max(1, len(words) - max_words), len(words)):
        can_follow = all(words[at] in bigrams.get(words[at - 1], ()) for at in range(length, len(words)))
        if can_follow and " ".join(words[:length]) in prompts:
            return f"{prompt} |"
    return prompt
