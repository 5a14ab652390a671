import io
import json
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import rlsim
from rlsim.core.errors import InputError
from rlsim.files.formats.builtin_worlds import builtin, builtin_names
from rlsim.files.formats.world_file import subject_data, write_world
from rlsim.files.importers.open_subject import open_bytes, open_subject, open_text

SAMPLES = Path(__file__).parents[1] / "samples"
MACHINE = {"working": 5.42372881, "broken": 2.88135593}
P, R = np.array([[[0.8, 0.2], [0, 1]], [[1, 0], [1, 0]]]), np.array([[1, 0], [0, -2]])


def values(opened):
    return dict(rlsim.solve(opened.subject).values)


def npz(**arrays):
    np.savez(file := io.BytesIO(), **arrays)
    return file.getvalue()


def workbook(cells):
    book = openpyxl.Workbook()
    for place, value in cells.items():
        book.active[place] = value
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "said", "right"),
    [
        ("maze.txt", "3×4 maze", {"2,0": -2.71, "0,0": -4.0951}),
        ("lake.txt", "FrozenLake", {"0,0": 0.39473684}),
        ("lake-pasted.txt", "FrozenLake", {"0,0": 0.39473684}),
        ("grid.csv", "2×3 grid", {"1,0": 4.05}),
        ("grid-spreadsheet.csv", "Left out as text: line 1", {"1,0": 4.05}),
        ("grid-spaces.txt", "2×3 grid", {"1,0": 4.05}),
        ("machine.csv", "5 transitions", MACHINE),
    ],
)
def test_each_sample_gives_its_values_and_says_what_was_understood(name, said, right):
    opened = open_subject(SAMPLES / name)
    assert {state: values(opened)[state] for state in right} == pytest.approx(right)
    assert said in opened.note
    assert not opened.native


@pytest.mark.parametrize("name", ["maze.txt", "lake.txt", "lake-pasted.txt", "grid.csv", "machine.csv"])
@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.replace("\n", "\r").encode("utf-8-sig"),
        lambda text: ("Exercice n° 3, été\n\n" + text.replace("\n", "\n\n")).encode("cp1252"),
    ],
)
def test_encodings_line_ends_and_titles_change_nothing(name, resave):
    assert open_bytes(resave((SAMPLES / name).read_text("utf-8"))).subject == open_subject(SAMPLES / name).subject


@pytest.mark.parametrize(
    "text",
    [
        "\t\t5\nS\tw\t-5",
        ',,"5,0"\ns,x,(5)',
        "Week 3;;\n;;\n.;.;+5\nstart;wall;–5",
        "| . | . | 5 |\n|---|---|---|\n| S | # | -5 |",
        "+---+---+----+\n|   |   |  5 |\n+---+---+----+\n| S | # | -5 |\n+---+---+----+",
        "```csv\n,,5\nS,#,5-\n```",
        "sep=;\n;;10/2\nS;#;-5",
    ],
)
def test_other_ways_to_write_a_grid(text):
    assert open_text(text).subject == open_subject(SAMPLES / "grid.csv").subject


def test_a_table_with_other_headings_decimal_commas_and_letter_case():
    rows = ["Reward;S';Action;Prob;State", "1;working;run;80%;working", "1,0;Broken;RUN;0,2;Working"]
    rows += [";;;;", "0;working;repair;1;working", ";broken;run;1;broken", "−2;working;repair;1;broken"]
    assert values(open_text("\n".join(rows))) == pytest.approx(MACHINE)


def test_a_state_with_no_rows_is_terminal_and_the_note_says_so():
    opened = open_text("state,action,next_state,reward\nA,go,home,2")
    assert values(opened) == {"A": 2, "home": 0}
    assert "Terminal, having no rows: home" in opened.note


def test_a_workbook_keeps_empty_rows_inside_its_grid_and_drops_its_margins():
    opened = open_bytes(workbook({"B2": "Homework", "B4": "S", "C4": "X", "C6": 5}))
    assert opened.subject.map == ("S#", "..", ".a")


@pytest.mark.parametrize("rewards", [R, np.repeat(R.T[:, :, None], 2, axis=2)])
def test_toolbox_arrays(rewards):
    assert list(values(open_bytes(npz(P=P, R=rewards))).values()) == pytest.approx(list(MACHINE.values()))


def test_a_reward_for_each_state():
    assert values(open_bytes(npz(P=P[:1], R=[0, 1])))["1"] == pytest.approx(10)


@pytest.mark.parametrize("name", ["four-by-three", "bridge", "football", "three-armed-bandit", "blackjack"])
def test_arrays_that_were_written_have_the_same_optimal_values(name, tmp_path):
    (world := rlsim.load(name, gamma=0.95)).save(file := tmp_path / "world.npz")
    exact, again = rlsim.solve(world), rlsim.solve(file)
    assert again.values.array[: len(world.states)] == pytest.approx(exact.values.array, abs=1e-6)
    assert again.start_value == pytest.approx(exact.start_value, abs=1e-6)


def test_every_built_in_survives_saving(tmp_path):
    for name in builtin_names():
        write_world(tmp_path / "world.json", builtin(name))
        opened = open_subject(tmp_path / "world.json")
        assert opened.native
        assert subject_data(opened.subject) == subject_data(builtin(name))
        assert opened.subject == builtin(name)


def huge_array():
    np.lib.format.write_array_header_1_0(
        file := io.BytesIO(), {"descr": "<f8", "fortran_order": False, "shape": (10**6,) * 3}
    )
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as members:
        members.writestr("P.npy", file.getvalue())
        members.writestr("R.npy", file.getvalue())
    return archive.getvalue()


def zip_bomb():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("xl/workbook.xml", b"")
        archive.infolist()[0].file_size = 10**9
    return file.getvalue()


REFUSED = {
    "it is empty": b" \n",
    "line 1, cell 3: '1,234' could mean 1.234 or 1234": b"S;.;1,234",
    "line 2: '1.000' could mean 1 or 1000": b"state;action;next_state;probability;reward\na;go;b;1,0;1.000",
    "does not know 'pit'": b"pit,,5\nS,#,.",
    "line 2, cell 2: rlsim does not know 'Q'": b"S.*.\n.Q.G",
    "line 2 has 3 cells, and line 1 has 4": b"S.*.\n..G",
    "it has numbers, but none for 'G'": b"S,G,5",
    "numbers of the columns": b",0,1,2\n0,S,.,5",
    "line 2 has 6 cells": b"state,action,next_state,probability,reward\na,go,b,0,8,1",
    "line 3: the reward should be a finite number, not 'nan'": b"s,a,s',r\na,go,b,1\nb,go,a,nan",
    "no column 'next_state'": b"state,action,nxt\na,go,b",
    "experience and no world": (SAMPLES / "football-episodes.csv").read_bytes(),
    "policy with no world": (SAMPLES / "football-policy.json").read_bytes(),
    "'gamma' is given twice": b'{"kind": "blackjack", "gamma": 1, "gamma": 0}',
    "holds NaN": b'{"kind": "blackjack", "gamma": NaN}',
    "Update rlsim": b'{"kind": "blackjack", "version": 2, "novelty": 1}',
    "Did you mean 'grid'": b'{"kind": "grd"}',
    "line 2, column 1": b'{"kind": "grid",\n}',
    "line 1, column 1": b'// mine\n{"kind": "grid", "map": ["S.+"]}',
    "nested far deeper": b'{"a":' + b"[" * 100_000,
    "not text": b"\x89PNG\x00\x00\x81",
    "limit": (b"." * 3000 + b"\n") * 2000,
    "limit is 50,000,000 entries": huge_array(),
    "unpacks to 1,000 MB": zip_bomb(),
    "objects or text": npz(P=np.array([{}], object), R=R),
    "R has the shape": npz(P=P, R=[1, 2, 3]),
    "no array R": npz(P=P),
    "formula with no result": workbook({"A1": "S", "B1": "=2+3"}),
    "damaged": workbook({"A1": "S"})[:-40],
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_refusal_names_the_file_and_the_cause(message, tmp_path):
    (file := tmp_path / "brought").write_bytes(REFUSED[message])
    with pytest.raises(InputError) as refusal:
        open_subject(file)
    assert str(refusal.value).startswith(f"{file}: ")
    assert message in str(refusal.value)


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'toy-grid'"):
        open_subject("toygrid")


def test_a_policy_file_opens_as_its_world_but_is_not_saved_over():
    opened = open_text(json.dumps(rlsim.solve("football").data()))
    assert opened.subject == builtin("football")
    assert not opened.native


@pytest.mark.parametrize("cell", ["#DIV/0!", "about 5", "NaN"])
def test_a_row_of_floor_with_one_bad_cell_is_no_title(cell):
    with pytest.raises(InputError, match=f"does not know {cell!r}"):
        open_text(f",,{cell}\nS,#,-5")


@pytest.mark.parametrize(("reached", "left"), [("2.0", "2"), ('"(0, 1)"', '"(0,1)"')])
def test_a_state_written_in_two_ways_is_not_taken_for_a_terminal_one(reached, left):
    graph = open_text(f"state,action,next_state,reward\n1,go,{reached},1\n{left},go,end,1").subject
    assert graph.terminal == ("end",)


NUMBERED_FLOOR = ["0,0,1\n0,S,0\n-1,0,0", "0,0,1\n0,,0\nS,0,-1", "-1,-1,9\n-1,S,-1\n-1,-1,-1", "S 0 1", "0 S 1"]


@pytest.mark.parametrize(
    "text", [*NUMBERED_FLOOR, "0 0 1\nS 0 0", "0,0,0,1\n0,,0,-1\nS,0,0,0", "-1 -1 -1 10\nS -1 # -1"]
)
def test_floor_written_as_numbers_is_refused_rather_than_read_as_terminals(text):
    with pytest.raises(InputError, match="or stand for floor"):
        open_text(text)


@pytest.mark.parametrize(
    ("text", "terminals"), [("-9 -9 -9 -9\n0 S . 5\n-9 -9 -9 -9", 10), ("-1 S 1", 2), ("0 . S . 1", 2)]
)
def test_many_terminals_round_a_little_floor_are_read(text, terminals):
    assert open_text(text).subject.layout.terminal.sum() == terminals


def test_rewards_under_an_unknown_heading_are_not_taken_for_zeros():
    with pytest.raises(InputError, match="no column 'reward', but there is payoff"):
        open_text("state,action,next_state,payoff\na,go,b,5")
    assert open_text("state,action,next_state\na,go,b").subject.transitions.reward == (0,)
