"""The text world as a file holds it."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, field_validator

from rlsim.core.errors import did_you_mean
from rlsim.core.model import Knob
from rlsim.core.subject import Capability, SubjectFault
from rlsim.mdp.table import MDP
from rlsim.worlds.text.bigrams import END, Bigrams, count_bigrams, tree_sizes
from rlsim.worlds.text.compiler import compile_text
from rlsim.worlds.world import ShapingKey, WorldSpec

MAX_STATES, MAX_WORDS, MAX_SENTENCES, MAX_PROMPTS = 50_000, 30, 2_000, 100

Sentence = Annotated[str, Field(max_length=500)]
Score = Annotated[float, Field(ge=-1e6, le=1e6)]


class TextWorld(WorldSpec):
    """A tiny language model's task: sentences to pre-train on, prompts to respond to, and a hidden taste."""

    capabilities: ClassVar[Capability] = WorldSpec.capabilities | Capability.TEXT

    kind: Literal["text"] = "text"
    gamma: float = Field(default=1.0, description="It is always 1, since a response is judged as a whole.")
    shaping: ShapingKey = ""  # it has no control, since a response is judged as a whole
    corpus: tuple[Sentence, ...] = Field(
        default=(), max_length=MAX_SENTENCES, description="The sentences that the reference policy is counted from."
    )
    prompts: tuple[Sentence, ...] = Field(
        default=(), max_length=MAX_PROMPTS, description="Each episode continues one of these, chosen at random."
    )
    max_words: Annotated[int, Knob("", (1, 10), main=True)] = Field(
        default=6, ge=1, le=MAX_WORDS, title="Most words", description="A response stops after this many words."
    )
    scores: dict[str, Score] = Field(default={}, description="What a response earns, once, for using each word.")
    repeat_penalty: Annotated[Score, Knob("", (0, 3), main=True)] = Field(
        default=0.0, title="Repeat penalty", description="What a response loses for each word that it had used already."
    )

    @field_validator("gamma")
    @classmethod
    def _is_undiscounted(cls, gamma: float) -> float:
        if gamma != 1:
            raise ValueError(f"a text world's γ is always 1, not {gamma:g}.")
        return gamma

    @classmethod
    def new(cls) -> Self:
        corpus = "the soup is hot", "the soup is cold", "the soup is hot and tasty", "the bread is tasty and fresh"
        scores = {"tasty": 1.0, "fresh": 0.5, "cold": -1.0}
        return cls(name="New text", corpus=corpus, prompts=("the soup is",), scores=scores, repeat_penalty=1)

    def faults(self) -> list[SubjectFault]:
        bigrams = count_bigrams(self.corpus)
        problems = self._wording_problems(bigrams) or self._size_problems(bigrams)
        return [SubjectFault(problem) for problem in problems]

    def _wording_problems(self, bigrams: Bigrams) -> list[str]:
        if not bigrams:
            return ["the corpus is empty. Add a few sentences to pre-train on."]
        if END in bigrams:
            return [f"the corpus holds {END}, which stands for the end of every sentence. Leave it out."]
        if not self.prompts:
            return ["there is no prompt. Add the first few words of a sentence."]
        problems = [f"scores: {key!r:.60} is not one word." for key in self.scores if key.split() != [key]]
        for words in map(str.split, self.prompts):
            if not words:
                problems.append("a prompt is empty. Give it at least one word.")
            elif words[-1] not in bigrams:
                problem = f"the prompt {' '.join(words)!r:.60} ends with a word that is not in the corpus"
                problems.append(f"{problem}, so nothing can follow it. {did_you_mean(words[-1], bigrams)}")
        return problems

    def _size_problems(self, bigrams: Bigrams) -> list[str]:
        last_words = (words[-1] for words in {tuple(prompt.split()) for prompt in self.prompts})
        for words, size in enumerate(tree_sizes(bigrams, last_words, self.max_words), 1):
            if size > MAX_STATES:
                busiest = max(bigrams, key=lambda word: len(bigrams[word]))
                shorter = f"Lower max_words to {words - 1}, or use" if words > 1 else "Use"
                return [
                    f"the tree of responses is too large: at {words} words it has {size:,} states, and the limit is "
                    f"{MAX_STATES:,}. {shorter} fewer prompts, or fewer sentences. The word that branches most is "
                    f"{busiest!r:.60}, with {len(bigrams[busiest]):,} continuations."
                ]
        return []

    def _build(self) -> MDP:
        return compile_text(count_bigrams(self.corpus), self.prompts, self.max_words, self.scores, self.repeat_penalty)
