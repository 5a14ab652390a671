"""Pre-training, which here is counting which word follows which in a corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

END = "<end>"

Bigrams = Mapping[str, Counter[str]]


def count_bigrams(corpus: Iterable[str]) -> Bigrams:
    """For each word, how often each word or `END` follows it."""
    bigrams: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for sentence in corpus:
        for word, follower in pairwise([*sentence.split(), END]):
            bigrams[word][follower] += 1
    return dict(bigrams)


def tree_sizes(bigrams: Bigrams, last_words: Iterable[str], max_words: int) -> Iterator[int]:
    """The number of states with responses of up to 1, 2, … words, counted without listing them."""
    level = Counter(last_words)
    total = level.total()
    for _ in range(max_words):
        earlier, level = level, Counter[str]()
        for word, ways in earlier.items():
            level.update(dict.fromkeys(bigrams[word].keys() - {END}, ways))
        total += level.total()
        yield total
