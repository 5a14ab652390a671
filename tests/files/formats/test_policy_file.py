import json
from pathlib import Path

import pytest

import rlsim
from rlsim.core.errors import InputError
from rlsim.core.progress import RunLimit
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.files.formats.policy_file import PolicyFile, parse_policy, policy_text, read_policy
from rlsim.files.formats.values_and_policy import ResultTables
from rlsim.files.importers.experience import parse_experience
from rlsim.files.importers.initial_values import parse_initial_values
from rlsim.files.importers.policy_replay import read_replay
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.run_to_end import run_to_end
from rlsim.runs.setup import RunSetup

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture(scope="module")
def toy():
    return rlsim.load("toy-grid").problem()


def test_a_policy_file_holds_exactly_the_answer(toy, tmp_path):
    (file := tmp_path / "policy.json").write_text(policy_text(ResultTables.exact(toy)), "utf-8")
    data, exact = json.loads(file.read_bytes()), rlsim.solve("toy-grid")
    assert (data["policy"], data["values"], data["q"]) == (exact.policy, exact.values, exact.q)
    assert (data["ties"], data["unvisited"], data["world"]["kind"]) == (["2,0"], [], "grid")
    assert PolicyFile.checked(data).policy == read_policy(file)


def test_infinite_values_and_odd_names_stay_strict_json():
    loops = [{"from": name, "action": "a,\n", "to": name, "reward": pay} for name, pay in (('"up"', 1), ("NaN", -1))]
    text = rlsim.solve({"kind": "graph", "gamma": 1, "transitions": loops, "start": "NaN"}).to_json()
    data = json.loads(text, parse_constant=pytest.fail)
    assert data["values"] == {'"up"': "inf", "NaN": "-inf"}
    assert data["q"]["NaN"] == {"a,\n": "-inf"}


def test_random_policies_and_unvisited_states_are_written():
    data = rlsim.run("football", "mc-prediction", experience=SAMPLES / "football-episodes.csv").data()
    assert data["policy"]["3"] == {"left": 0.5, "right": 0.5}
    assert data["unvisited"] == ["1", "2"]
    assert (data["values"]["3"], data["values"]["4"]) == pytest.approx((3.9015, 4.335))


@pytest.mark.parametrize(
    "text",
    ['{"name": "Ann", "policy": {"(2, 0)": "UP", "0,0": "→", "0,3": null}}', "State;Action\n2,0;Up\n0, 0;right\n0,3;"],
)
def test_policies_as_students_write_them(text, toy):
    read = parse_policy(text, toy.mdp)
    assert {state: choice if isinstance(choice, str) else max(choice) for state, choice in read.items()} == {
        "2,0": "up",
        "0,0": "right",
    }


def test_experience_keeps_its_lines_for_messages(toy):
    [step] = parse_experience("Week 2\n\nEpisode;State;Action;Reward;Next state\n1;(2, 0);UP;−0,1;1,0", toy.mdp)
    assert (step.state, step.action, step.reward, step.next_state, step.place) == ("2,0", "up", -0.1, "1,0", "line 4")


def test_terminal_states_are_left_out_and_a_list_shares_its_chances(toy):
    read = parse_policy('{"policy": {"2,0": ["north", "East"], "0,3": "up"}}', toy.mdp)
    assert read == {"2,0": {"up": 0.5, "right": 0.5}}


@pytest.mark.parametrize(
    ("world", "keys", "rows", "state", "value"),
    [
        ("three-armed-bandit", {}, "1,bandit,A,1,\n2,bandit,B,4,bandit", "bandit", 4),
        ("four-by-three", {"rewards": "in-state"}, '1,"0,3",exit,1,x\n2,"0,2",right,-0.04,"0,3"', "0,2", 0.96),
        ("blackjack", {}, "1,hard 19 vs 10,stick,1,win\n2,hard 13 vs 10,hit,0,hard 19 vs 10", "hard 13 vs 10", 1),
        ("blackjack", {}, "1,hard 16 vs 10,hit,-1,bust", "hard 16 vs 10", -1),
        ("blackjack", {}, "1,hard 20 vs 9,stay,1,end\n2,hard 12 vs 2,stay,-1,hard 20 vs 9", "hard 12 vs 2", -1),
    ],
)
def test_typed_steps_that_end_without_going_anywhere(world, keys, rows, state, value, tmp_path):
    (file := tmp_path / "steps.csv").write_text(f"episode,state,action,reward,next_state\n{rows}")
    assert rlsim.run(rlsim.load(world, **keys), "td-prediction:alpha=1", experience=file).values[state] == value


def test_starting_tables(toy):
    assert parse_initial_values("state;value\n2,0;0,5", toy.mdp).values == {"2,0": 0.5}
    assert parse_initial_values("state;action;value\n2,0;up;3", toy.mdp).q == {"2,0": {"up": 3}}
    exact = rlsim.solve("toy-grid")
    for text in exact.to_csv(), exact.to_json():
        assert dict(parse_initial_values(text, toy.mdp)) == {"values": exact.values, "q": exact.q}
    with pytest.raises(InputError, match="no state '9,9'"):
        parse_initial_values('{"values": {"9,9": 1}}', toy.mdp)


def test_a_gap_between_digits_is_part_of_a_name():
    world = rlsim.load({"kind": "graph", "transitions": [{"from": "11_1", "action": "go", "to": "11_1"}]})
    with pytest.raises(InputError, match="no state '1_11'"):
        rlsim.evaluate(world, {"1_11": "go"})


@pytest.mark.parametrize(
    ("algorithm", "given"),
    [
        ("sarsa", {"episodes": 30, "max_episode_steps": 2, "starts": ["1"], "table": {"q": {"4": {"up": 9}}}}),
        ("td-prediction", {"episodes": 30, "policy": "optimal"}),
        ("q-learning", {"experience": [(1, "4", "right", 7, "6")]}),
        ("policy-iteration", {"sweeps": 2, "policy": "painted", "order": ["4", "3"]}),
    ],
)
def test_an_exported_run_is_played_again_with_all_that_it_was_given(tmp_path, algorithm, given):
    result = rlsim.run(rlsim.load("football", policy={"4": "up"}), algorithm, seed=3, **given)
    result.save(tmp_path / "ann.json")
    replay = read_replay(tmp_path / "ann.json")
    again = run_to_end(RunSetup(CompiledWorld(replay.world), replay.options), RunLimit(**{replay.unit: replay.count}))
    assert again.tables.values.tolist() == result.values.array.tolist()
    assert again.tables.values.any()


def test_a_word_among_numbered_episodes_is_refused_rather_than_taken_for_another_episode():
    rows = "episode,state,action,reward,next_state\n{},3,right,0,4\n{},4,right,7,6"
    with pytest.raises(InputError, match="line 2: the episode is 'n/a'"):
        parse_experience(rows.format("n/a", 1))
    assert [step.episode for step in parse_experience(rows.format("A", "A"))] == ["A", "A"]


def test_a_starting_table_that_names_a_state_in_two_spellings_is_refused():
    with pytest.raises(InputError, match="'2,0' is given twice"):
        parse_initial_values('{"values": {"2,0": 1, "(2, 0)": 5}}', builtin("toy-grid").compile())


def test_a_csv_file_with_accents_is_marked_for_excel_and_still_read_back(tmp_path):
    (tmp_path / "world.csv").write_text("state,action,next_state,reward\ncafé,thé,end,1\ncafé,eau,end,0\n", "utf-8")
    result = rlsim.solve(tmp_path / "world.csv")
    result.save(tmp_path / "accents.csv")
    assert (tmp_path / "accents.csv").read_bytes() == b"\xef\xbb\xbf" + result.to_csv().encode()
    assert read_policy(tmp_path / "accents.csv")["café"]["thé"] == 1
    rlsim.solve("football").save(tmp_path / "plain.csv")
    assert (tmp_path / "plain.csv").read_bytes().startswith(b"state,")
