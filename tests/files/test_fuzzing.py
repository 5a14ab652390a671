"""Every reader gives a result or an InputError, and nothing else."""

import io
import json
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rlsim
from rlsim.assignments.marking.submission import read_submission
from rlsim.core.errors import InputError
from rlsim.files.formats.policy_file import parse_policy
from rlsim.files.importers.experience import parse_experience
from rlsim.files.importers.initial_values import parse_initial_values
from rlsim.files.importers.open_subject import open_bytes
from rlsim.files.number_parser import parse_number
from rlsim.files.read import decode_text

HERE = Path(__file__).parent
FILES = [file.read_bytes() for file in sorted([*HERE.glob("samples/*.*"), *HERE.glob("frozen/*")])]
DOCUMENTS = [json.loads(file.read_bytes()) for file in sorted(HERE.glob("frozen/*.json"))]

pieces = st.binary(max_size=4) | st.sampled_from([*'",;\t\n []{}|#-.S', "1e999", "nan", "null", "−"]).map(str.encode)
leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3)
anything = st.recursive(leaves, lambda each: st.lists(each) | st.dictionaries(st.text(max_size=3), each), max_leaves=4)


@st.composite
def damaged_files(draw):
    data = draw(st.sampled_from(FILES))
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data)))
        data = data[:at] + draw(pieces) + data[at + draw(st.integers(0, 4)) :]
    return data


@st.composite
def altered_documents(draw):
    def altered(node):
        if not (isinstance(node, dict | list) and node) or draw(st.integers(0, 5)) == 5:
            return draw(anything)
        key, copy = draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node)))), node.copy()
        copy[key] = altered(node[key])
        return copy

    return json.dumps(altered(draw(st.sampled_from(DOCUMENTS)))).encode()


@pytest.fixture(scope="module")
def football():
    return rlsim.load("football").problem().mdp


@given(st.lists(damaged_files() | altered_documents() | st.lists(pieces).map(b"".join), min_size=3, max_size=3))
def test_readers(football, files):
    for data in files:
        with suppress(InputError):
            assert isinstance(open_bytes(data).subject.faults(), list)
        with suppress(InputError):
            assert isinstance(parse_policy(data, football), dict)
        with suppress(InputError):
            assert any(dict(parse_initial_values(data, football)).values())
        with suppress(InputError):
            assert parse_experience(decode_text(data), football)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_utf_8_is_never_taken_for_another_encoding(text):
    assert decode_text(text.encode()) == normalize("NFC", text)


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_numbers_read_back_exactly(number):
    assert parse_number(repr(number)) == number
    assert parse_number(repr(number).replace(".", ",").replace("-", "−"), ",") == number


def test_an_array_of_broken_letters_is_refused(football):
    np.save(file := io.BytesIO(), np.array([0x110000, 0x41], np.uint32).view("U1"))
    with pytest.raises(InputError, match="damaged"):
        parse_initial_values(file.getvalue(), football)


@pytest.mark.parametrize(
    ("world", "text", "ending"),
    [
        ("four-by-three", "→→→+\n↑#↑-\n↑←←←\n", "  \n"),
        ("four-by-three", "0.5,-1,2,0\n" * 11, ",\n"),
        ("blackjack", "hand,2,3,4,5,6,7,8,9,10,A\n" + "12+,H,S,S,S,S,H,H,H,H,S\n", ",\n"),
    ],
    ids=["arrows", "Q", "chart"],
)
def test_what_ends_every_line_of_a_policy_is_no_cell(world, text, ending):
    mdp = rlsim.load(world).problem().mdp
    assert parse_policy(text.replace("\n", ending), mdp) == parse_policy(text, mdp)


def test_an_empty_row_under_a_submissions_variant_does_not_clear_it():
    assert read_submission(b"question,asked,answer\nvariant,variant,2\n,,\nvalues,V(1),3\n").variant == 2
