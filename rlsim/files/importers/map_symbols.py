"""What the symbols of a drawn map mean. Where one could mean two things, the user is asked."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from rlsim.core.phrases import list_phrase
from rlsim.files.importers.reading import MEANINGS, SPACE, FileParts, Meaning, OpenQuestion, Reading, symbol_option
from rlsim.files.number_parser import looks_like_number

_SPELLINGS: dict[Meaning, tuple[str, ...]] = {
    "floor": (SPACE, ".", "_", "·"),
    "wall": ("#", "x", "w", "*", "█", "wall"),
    "start": ("s", "start"),
    "goal": ("g", "goal"),
    "ice": ("f",),
    "hole": ("h", "hole"),
    1.0: ("+",),
    -1.0: ("-", "−"),
}
USUAL = {spelling: meaning for meaning, spellings in _SPELLINGS.items() for spelling in spellings}

# What symbols often mean in other people's maps. These are offered as answers, and never assumed.
_LIKELY = {"wall": "%1xw*", "floor": "0-", "start": "pa2", "goal": ".febgh3", "cliff": "c"}
_MAX_ASKED = 8


def doubts(
    meanings: Mapping[str, Meaning | None], counts: Counter[str], given: Mapping[str, Meaning]
) -> Iterator[tuple[list[str], str]]:
    """Each group of symbols whose usual meaning may be wrong in this map, with the reason. A group may be empty."""

    def assumed(*kinds: Meaning | None) -> list[str]:
        return [symbol for symbol, meaning in meanings.items() if meaning in kinds and symbol not in given]

    used = set(meanings.values())
    rewards = [meaning for meaning in used if isinstance(meaning, float)]
    if "floor" in used or "goal" not in used:
        yield assumed("ice"), "{} could be the finish, or FrozenLake's ice."
    if "goal" not in used:
        yield assumed("hole"), "{} could be home, or a hole."
    walls = assumed("wall")
    others = [symbol for symbol in walls if symbol.lower() not in ("#", "█", "wall")]
    if len({symbol.lower() for symbol in walls}) > 1:
        yield others, "{} could be a second kind of wall, or something else."
    elif "goal" not in used and not rewards:
        yield others, "{} could be a wall, or the goal."
    if "goal" not in used and not rewards and len(floors := assumed("floor")) > 1:
        yield [symbol for symbol in floors if symbol != SPACE], "{} could be floor, or the goal."
    numbers = assumed(*rewards)
    floor_count = sum(counts[symbol] for symbol, meaning in meanings.items() if meaning in ("floor", "ice"))
    are_codes = any(looks_like_number(symbol) and given[symbol] in MEANINGS[1:] for symbol in given)
    if are_codes or not used & {"floor", "ice", "start"} or sum(map(counts.__getitem__, assumed(0.0))) > floor_count:
        yield numbers, NUMBERS_DOUBT
    elif numbers and (ends := assumed("goal", "hole")):
        signs = [symbol for symbol in numbers if symbol in USUAL]
        yield (signs, "{} could be a reward, or floor.") if signs else (ends, "it has numbers, but none for {}.")


NUMBERS_DOUBT = "{} could be rewards that end the episode, or stand for floor, walls and so on."


def question(
    groups: Sequence[tuple[list[str], str]], meanings: Mapping[str, Meaning | None], counts: Counter[str]
) -> OpenQuestion:
    """The refusal that asks for these symbols. Among many, it asks for the most common."""
    asked = sorted({symbol: None for symbols, _ in groups for symbol in symbols}, key=lambda symbol: -counts[symbol])
    asked = asked[:_MAX_ASKED]
    likely = {each: meaning for each in asked for meaning, usual in _LIKELY.items() if _short(each) in list(usual)}
    reasons = [reason.format(list_phrase([repr(symbol) for symbol in symbols])) for symbols, reason in groups]
    cause = " ".join([reasons[0], *(reason.replace("it has", "It has") for reason in reasons[1:])])
    options = " ".join(symbol_option(symbol[:60], likely.get(symbol, "MEANING")) for symbol in asked)
    advice = f"Say what each means ({', '.join(MEANINGS[:-1])} or a reward), for example by adding: {options}"
    return OpenQuestion(cause, FileParts({**meanings, **dict.fromkeys(asked)}), advice, Reading(symbols=likely))


def _short(symbol: str) -> str:
    return symbol.lower().removesuffix(".0")
