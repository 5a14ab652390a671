"""Policies as students save them: numbers, a grid of arrows, a list of actions, or a blackjack chart."""

from collections.abc import Iterator

from rlsim.core.errors import InputError
from rlsim.files.importers.saved_tables import MOVE_WORDS, SavedNumbers, cell_rows, number_table, plain_word
from rlsim.files.name_matcher import MOVE_SIGNS, NameMatcher
from rlsim.files.number_parser import looks_like_number
from rlsim.files.tables.reader import SEPARATORS, DelimitedText
from rlsim.mdp.arrays import policy_from_array
from rlsim.mdp.policies import NamedPolicy, named_policy
from rlsim.mdp.table import MDP

NO_POLICY = (
    'this is no policy. Write {"STATE": "ACTION"}, a table headed state,action, '
    "an action for each state, or a Q-table with a column for each action."
)


def policy_from_numbers(numbers: SavedNumbers, mdp: MDP) -> NamedPolicy:
    if not numbers.names_actions:
        mdp.numbering.require_certain()
    policy = named_policy(mdp, policy_from_array(mdp, numbers.array))
    for state in numbers.missing:
        del policy[state]
    return policy


def policy_from_text(sheet: DelimitedText, mdp: MDP) -> NamedPolicy:
    """A policy in any text but JSON's objects and tables headed state,action."""
    rows = cell_rows(sheet)
    if (pairs := _pairs(rows, mdp)) is not None:
        return pairs
    last = [cell for row in rows[-20:] for cell in row[-10:]]
    share_of_numbers = sum(map(looks_like_number, last)) / max(len(last), 1)  # a drawing may show some rewards
    if share_of_numbers < 0.75 and mdp.numbering.cells and (arrows := _arrow_grid(sheet, rows, mdp)):
        return arrows
    if share_of_numbers >= 0.3:
        return policy_from_numbers(number_table(rows, mdp), mdp)
    if len(actions := [cell.strip() for row in rows for cell in row]) == len(mdp.numbering.states):
        return {
            state: MOVE_SIGNS.get(action, action) for state, action in zip(mdp.numbering.states, actions, strict=True)
        }
    if mdp.numbering.cells and any(sign in sheet.text for sign in MOVE_SIGNS if not sign.isalpha()):
        raise InputError("a grid of arrows needs the map's {} rows of {} cells.".format(*mdp.numbering.cells.shape))
    raise InputError(NO_POLICY)


def _pairs(rows: list[list[str]], mdp: MDP) -> NamedPolicy | None:
    """Rows of a state and its action, under headings in any language or none."""
    if not rows or any(len(row) != 2 for row in rows):
        return None
    matcher = NameMatcher(mdp)
    is_state = [mdp.states.find(matcher.state(state.strip())) is not None for state, _ in rows[:3]]
    if len(mdp.numbering.actions) == 2 and all(map(looks_like_number, rows[0])):
        return None  # a number for each of the two actions
    body = rows if is_state[0] else rows[1:]
    pairs = {state.strip(): action.strip() for state, action in body}
    is_numbered = len(body) > len(mdp.numbering.states)  # it counts every cell of a map
    return pairs if all(is_state[1:]) and len(pairs) == len(body) > 1 and not is_numbered else None


def _arrow_grid(sheet: DelimitedText, listed: list[list[str]], mdp: MDP) -> NamedPolicy | None:
    """A drawing of the map's shape, with one or more moves in each cell that has a choice. The rest may be anything."""
    assert mdp.numbering.cells
    (height, width), places = mdp.numbering.cells.shape, mdp.numbering.cells.places.tolist()
    choosing = [state for state, count in enumerate(mdp.action_counts.tolist()) if count > 1]
    for rows in _splittings(sheet, listed):
        cells = [cell for row in [row for row in rows if len(row) == width][-height:] for cell in row]
        if len(cells) != height * width and len(cells := [cell for row in rows for cell in row]) != height * width:
            continue
        words = {cells[places[state]] for state in choosing}
        readings = ({word: _moves(word, language, mdp) for word in words} for language in (MOVE_SIGNS, *MOVE_WORDS))
        moves = max(readings, key=lambda reading: sum(map(bool, reading.values())))
        if 2 * sum(bool(moves[cells[places[state]]]) for state in choosing) <= len(choosing):
            continue
        policy = {}
        for state in choosing:
            if not (chosen := moves[word := cells[places[state]]]):
                raise InputError(f"cell {mdp.states[state]} holds {word!r:.60}, which is no move. Draw an arrow there.")
            policy[mdp.states[state]] = dict.fromkeys(chosen, 1 / len(chosen))
        return policy
    return None


def _splittings(sheet: DelimitedText, listed: list[list[str]]) -> Iterator[list[list[str]]]:
    """The text's rows of cells, under each way to separate them."""
    yield listed
    text = sheet.text.replace("\ufe0f", "")  # which asks for an arrow to be drawn as an emoji
    for separator in SEPARATORS + " ":
        yield [row for _, row in DelimitedText(text).rows(separator)]
    yield [list(line) for line in text.split("\n")]
    yield [list(line.rstrip()) for line in text.split("\n")]


def _moves(cell: str, language: dict[str, str], mdp: MDP) -> list[str]:
    """The moves that a cell names: a word, or one or more arrows or letters."""
    word = plain_word(cell.replace("\ufe0f", ""))
    if word in mdp.action_names or word in language:
        return [language.get(word, word)]
    moves = [language.get(sign, "") for sign in word if sign not in " ,/"]
    return list(dict.fromkeys(moves)) if all(moves) else []
