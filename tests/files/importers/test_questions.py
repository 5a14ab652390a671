"""Maps and tables that need an answer from the user, and the options that give it."""

import pickle
import re
import shlex
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rlsim
from rlsim.cli.entry import execute
from rlsim.core.errors import InputError
from rlsim.files.importers.open_subject import open_text
from rlsim.files.importers.reading import OpenQuestion, Reading

SAMPLES = Path(__file__).parents[1] / "samples"
THIN = (SAMPLES / "thin-walls.txt").read_text("utf-8")


def read(text, **reading):
    return open_text(text, Reading(**reading)).subject


@pytest.mark.parametrize(
    ("name", "keywords", "state", "value"),
    [
        ("thin-walls.txt", {}, "0,0", -3.439),
        ("sized-finish.txt", {"symbols": {"F": "goal"}}, "1,1", -4.0951),
        ("percent-walls.txt", {"symbols": {"%": "wall", "P": "start", ".": "goal"}}, "1,1", -2.71),
        ("numbered.txt", {"symbols": {0: "floor", 1: "wall", 2: "start", 3: "goal"}}, "0,0", -3.439),
        ("sampled-steps.csv", {"estimate": True}, "1", 11.25),
    ],
)
def test_each_sample_gives_its_value(name, keywords, state, value):
    world = rlsim.load(SAMPLES / name, **keywords)
    assert rlsim.solve(world).values[state] == pytest.approx(value)
    assert pickle.loads(pickle.dumps(world)).note == world.note


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("sized-finish.txt", "4.0951"),
        ("percent-walls.txt", "2.71"),
        ("numbered.txt", "3.439"),
        ("sampled-steps.csv", "11.25"),
    ],
)
def test_the_options_that_a_refusal_prints_open_the_file(name, value, capsys):
    command = ["solve", str(SAMPLES / name)]
    assert execute(command) == 2
    options = re.search(r"--(symbol|estimate).*?(?=\.?$)", capsys.readouterr().err.strip())[0]
    assert execute([*command, *shlex.split(options)]) == 0
    assert value in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("S.F\n.#G", "F"),
        ("S#\nF#", "F"),
        ("S..\n.#H", "H"),
        ("S.#\nG.X", "X"),
        ("S..\n..X", "X"),
        ("#####\n#S .#\n#####", "."),
        ("S--\n-#G", "-"),
        ("#####B#\n##### #\n      #\nA######", "A B"),
        ("0110\n0000\n1101", "0 1"),
        ("oxpo\nxeoo", "o p e x"),
        ("S   #\n#   G", "space"),
        ("S . #\n.   G", "space"),
    ],
)
def test_a_symbol_that_could_mean_two_things_is_asked_for(text, asked):
    with pytest.raises(OpenQuestion) as refusal:
        open_text(text)
    assert {symbol for symbol, meaning in refusal.value.parts.symbols.items() if meaning is None} == set(asked.split())
    assert all(f"{symbol}=" in str(refusal.value) for symbol in asked.split())


@pytest.mark.parametrize(
    ("text", "symbols", "rows"),
    [
        ("S   #\n#   G", {"space": "floor"}, "S...#/#...G"),
        ("S   #\n#   G", {"space": "gap"}, "S.#/#.G"),
        ("S  #\n#  G", {}, "S..#/#..G"),
        ("S # \n  G ", {" ": "floor"}, "S.#./..G."),
        ("S#  \n G  ", {}, "S#../.G.."),
        ("S#\n #  G\n", {}, "S#.../.#..G"),
        ("S#G\n   \n###", {}, "S#G/.../###"),
        (" S#\n  G", {}, ".S#/..G"),
        ("  #####  \n  #S G#  \n  #####  ", {}, "#####/#S.G#/#####"),
        ("S.#  \n..G  ", {}, "S.#/..G"),
        ('["S  ", " W ", " G "]', {}, "S../.#./.G."),
        (" O  O  O\n S  .  F", {"O": "wall", "F": "goal"}, "###/S.G"),
        ("0.0,5.0\n0.0,-1.0", {"0": "floor"}, ".b/.a"),
        ("2,3\nS.#\n..G", {}, "S.#/..G"),
        ("My maze\n2 3\nS.#\n..G", {}, "S.#/..G"),
        ("3\n2\nS.#\n..G", {}, "S.#/..G"),
        ("2 3\n2 0 1\n0 0 3", {"0": "floor", "1": "wall", "2": "start", "3": "goal"}, "S.#/..G"),
        ("# from S to G\nS . # .\n. . G .", {}, "S.#./..G."),
    ],
)
def test_cells(text, symbols, rows):
    assert "/".join(read(text, symbols=symbols).map) == rows


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("3,3\nS.#\n..G", "gives the size as 3 by 3, but the map has 2 rows of 3"),
        ("2;3;\n;;5\nS;#;-5", "rewards, or the size"),
        ("S.-5", "one number or two cells"),
        ("S.G\n   \n###", "line 2 is blank"),
        ("|S    |\n|_|_|G|", "rows cannot be told apart"),
        (" _ _\n| S |\n|_|G|", "line 2: 'S' lies on a line"),
        (" ____\n|S |G|\n|_|__|", "even rows and columns"),
        ("+--+--+\n|S    |\n+--+  +\n|  |  |\n+--+-g+", "line 5: 'g' lies on a line"),
        ("Dear class,\nthe homework is late.", "no world file"),
    ],
)
def test_a_refusal_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        open_text(text)


def test_a_cliff_and_a_pit_in_a_maze():
    grid = read("...T\nSCCG", symbols={"C": "cliff", "T": -10})
    q = rlsim.solve(grid.changed(gamma=1)).q
    assert (q["1,0"]["right"], q["0,2"]["right"]) == (-113, -10)


def two_lines_high(text):
    return re.sub(r"(?m)^\|.*\n", lambda row: row[0] + re.sub("[SG]", " ", row[0]), text)


@pytest.mark.parametrize(
    "text",
    [
        two_lines_high(THIN),
        THIN.replace("-", "─").replace("|", "│").replace("+", "┼"),
        "Maze 3\n\n" + re.sub("(?m)^", "    ", THIN),
        "+-+-+-+\n|S  | |\n+-+ + +\n|   | |\n+ +-+ +\n|G  | |\n+-+-+-+",
        " __ __ __\n|S_   |  |\n|   __|  |\n|G_ __|__|",
        ".___________.\n|S__.   |   |\n|   .___|   |\n|G______|___|",
        " __ __ __\n|S    |  |\n|__   |  |\n|     |  |\n|   __|  |\n|G    |  |\n|__ __|__|",
        "┌─────┬──┐\n│S    │  │\n├──╴  │  │\n│     │  │\n│  ╶──┤  │\n│G    │  │\n└─────┴──┘",
    ],
)
def test_other_ways_to_draw_thin_walls(text):
    assert read(text) == read(THIN)
    assert read(text).thin_walls == ("_|.", ".J.", ".|.")


@pytest.mark.parametrize("top", [" _ _ _", "_______", "_ _____"])
def test_a_maze_of_underscores_with_no_bar_inside(top):
    grid = read(f"{top}\n|S _ _|\n|_ _  |\n|G _ _|")
    assert (grid.map, grid.thin_walls) == (("S..", "...", "G.."), (".__", "__.", "..."))


def test_with_every_wall_drawn_the_lines_are_borders():
    text = "+--+--+\n|S |  |\n+--+--+\n|  |G |\n+--+--+\n"
    assert read(text) == read(two_lines_high(text)) == read("S.\n.G")
    assert read(text) == read(" ___ ___\n| S |   |\n|___|___|\n|   | G |\n|___|___|")


def test_the_note_describes_the_world_after_its_keys_are_changed():
    assert "each move pays −1, G ends the episode, and nothing slips" in rlsim.load(SAMPLES / "maze.txt").note
    changed = rlsim.load(SAMPLES / "maze.txt", slip=0.2).changed(step_reward=-2).note
    assert "each move pays −2, G ends the episode with −1, and moves slip with probability 0.2" in changed
    assert "nothing slips" in rlsim.load(SAMPLES / "lake.txt", slip=0).note
    assert "starts in broken" in rlsim.load(SAMPLES / "machine.csv", start="broken").note


MACHINE = (SAMPLES / "machine.csv").read_text("utf-8")
ROWS = MACHINE.partition("\n")[2]
NAMES = ["state", "action", "next_state", "probability", "reward"]


@pytest.mark.parametrize("top", ["", "Zustand,Aktion,Folge,Chance,Lohn\n", "Meine Maschine\nZ,A,F,W,L\n"])
def test_columns_are_named_in_order_with_or_without_headings(top):
    assert read(top + ROWS, columns=NAMES) == read(MACHINE)


def test_unknown_headings_are_asked_for_and_not_taken_for_a_title():
    with pytest.raises(OpenQuestion, match="--columns state,action,next_state,probability,reward"):
        open_text("Zustand,Aktion,Folge,Anteil,Lohn\n0,0,1,1,5\n1,0,0,1,2")


def test_a_column_is_skipped_from_the_command_line(tmp_path, capsys):
    (file := tmp_path / "table.csv").write_text(re.sub("(?m)^(?=.)", "7,", ROWS))
    assert execute(["solve", str(file), "--columns", ",".join(["-", *NAMES])]) == 0
    assert "5.4237" in capsys.readouterr().out


@pytest.mark.parametrize("comment", ["# state, action, next state, p, reward, done and so on", "# from state to state"])
def test_a_comment_is_no_header(comment):
    assert read(f"{comment}\n{MACHINE}# that, is, all, there, is\n") == read(MACHINE)


steps = st.tuples(st.sampled_from("ABC"), st.sampled_from("xy"), st.integers(-3, 3), st.sampled_from("ABCD"))


@given(st.lists(steps, min_size=1))
def test_the_estimate_is_the_counts_and_the_mean_rewards(log):
    graph = read("# s a r sp\n" + "\n".join(" ".join(map(str, step)) for step in log), estimate=True)
    tries = Counter(step[:2] for step in log)
    assert len(graph.transitions) == len({(s, a, to) for s, a, _, to in log})
    for row in graph.transitions:
        rewards = [r for s, a, r, to in log if (s, a, to) == row[:3]]
        assert (row.p, row.reward) == pytest.approx((len(rewards) / tries[row[:2]], sum(rewards) / len(rewards)))


def test_logged_episodes_give_the_start():
    assert rlsim.load(SAMPLES / "football-episodes.csv", estimate=True).subject.start == {"3": 1}


@pytest.mark.parametrize(
    ("world", "keywords", "cause"),
    [
        ("toy-grid", {"estimate": True}, "no drawn map or table"),
        (SAMPLES / "machine.csv", {"estimate": True}, "has probabilities"),
        (SAMPLES / "machine.csv", {"columns": NAMES[:3]}, "has 5 columns, not 3"),
        (SAMPLES / "machine.csv", {"columns": ["stat"]}, "Did you mean 'state'"),
        (SAMPLES / "maze.txt", {"symbols": {"*": "lava"}}, "cannot mean 'lava'"),
    ],
)
def test_an_answer_that_does_not_fit_is_refused(world, keywords, cause):
    with pytest.raises(InputError, match=cause):
        rlsim.load(world, **keywords)


def test_a_log_that_savetxt_wrote_has_whole_numbers_for_names():
    rows = [(1, 0, 0.5, 2, 0), (2, 0, 1, 3, 1)]
    text = "\n".join(" ".join(f"{number:.18e}" for number in row) for row in rows)
    graph = read(text, columns=["state", "action", "reward", "next_state", "ends"], estimate=True)
    assert list(graph.transitions) == [("1", "0", "2", 1, 0.5, False), ("2", "0", "3", 1, 1, True)]


@pytest.mark.parametrize("text", [",,5,\nS,#,-5,", ";;5;\nS;#;-5", "\t\t5\t\nS\t#\t-5\t\n"])
def test_a_separator_that_ends_every_row_is_asked_about(text):
    with pytest.raises(OpenQuestion, match=r"could have 4 cells, or 3\. Add --symbol space=floor"):
        read(text)
    assert read(text, symbols={"space": "gap"}).map == ("..b", "S#a")
    assert read(text, symbols={"space": "floor"}).map == ("..b.", "S#a.")


def test_the_text_of_a_solution_shows_thin_walls():
    world = rlsim.load({"format": "rlsim-world", "version": 1, "kind": "grid", "map": ["S.", ".."]})
    rows = list(rlsim.solve(world.changed(thin_walls=["|.", ".."])).summary()[1])
    assert [[cell.count("│") for cell in row[1:]] for row in rows] == [[2, 0], [0, 0]]
    rows = list(rlsim.solve(world.changed(thin_walls=["._", ".."])).summary()[1])
    assert [[cell.endswith("─") for cell in row[1:]] for row in rows] == [[False, True], [False, False]]


def test_the_note_on_arrays_describes_the_world_after_its_keys_are_set():
    arrays = [[[0, 1], [0, 1]]], [[1], [0]]
    assert rlsim.load(arrays).note.endswith("Terminal, never left and paying 0: 1.")
    loops = [{"from": state, "action": action, "to": "0"} for state in "01" for action in "01"]
    note = rlsim.load(arrays, terminal=[], transitions=loops).note
    assert "2 states and 2 actions" in note
    assert "Terminal" not in note
