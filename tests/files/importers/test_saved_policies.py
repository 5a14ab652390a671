"""Policies and Q-tables in the forms that students' programs save them."""

import io
import json

import numpy as np
import pytest

import rlsim
from rlsim.core.errors import InputError
from rlsim.files.formats.policy_file import parse_policy
from rlsim.files.importers.initial_values import parse_initial_values

# The well-known best policy of Gymnasium's lake, in its numbers: 0 left, 1 down, 2 right, 3 up.
BEST = [0, 3, 3, 3, 0, 0, 0, 0, 3, 1, 0, 0, 0, 2, 1, 0]
Q = np.eye(4)[BEST] * 0.5 - np.arange(16)[:, None] / 8


def saved(save, array, **keywords):
    save(file := io.BytesIO(), array, **keywords)
    return file.getvalue()


def table(header, rows, labels=None, separator=","):
    lines = [[*([labels[index]] if labels else []), *row] for index, row in enumerate(rows.tolist())]
    return "\n".join([header, *(separator.join(map(str, line)) for line in lines)])


def drawing(signs, separator):
    cells = ["H" if state in (5, 7, 11, 12) else signs[action] for state, action in enumerate(BEST)]
    return "\n".join(separator.join(cells[row : row + 4]) for row in range(0, 16, 4))


NUMBERED_Q = {
    "npy": saved(np.save, Q),
    "savetxt": saved(np.savetxt, Q),
    "savetxt with a header": saved(np.savetxt, Q, delimiter=",", header="my table"),
    "pandas": table(",0,1,2,3", Q, range(16)),
    "pandas with no index": table("0,1,2,3", Q),
    "counted headings": table("Tila,a0,a1,a2,a3", Q, range(16)),
    "nested list": json.dumps(Q.tolist()),
    "printed": str(Q),
    "dict of lists": json.dumps(dict(enumerate(Q.tolist()))),
}
NAMED_Q = {
    "Spanish": table("Estado;Arriba;Abajo;Izquierda;Derecha", Q[:, [3, 1, 0, 2]], range(16), ";").replace(".", ","),
    "Turkish": table("Sol,Aşağı,Sağ,Yukarı", Q),
    "cells": table("cell\tQ(up)\tQ(right)\tQ(down)\tQ(left)", Q[:, ::-1], [divmod(at, 4) for at in range(16)], "\t"),
    "dict of dicts": json.dumps({at: dict(zip("←↓→↑", row, strict=True)) for at, row in enumerate(Q.tolist())}),
}
NUMBERED_POLICIES = {
    "npy": saved(np.save, BEST),
    "savetxt": saved(np.savetxt, BEST),
    "list": json.dumps(BEST),
    "under policy": json.dumps({"policy": BEST}),
    "printed": "policy = " + str(np.array(BEST, float)),
    "one line": ",".join(map(str, BEST)),
    "as a map": str(np.reshape(BEST, (4, 4))),
    "plain dict": json.dumps(dict(enumerate(BEST))),
    "pairs": table("Zustand,Aktion", np.array(BEST)[:, None], range(16)),
}
NAMED_POLICIES = {
    "arrows": drawing("←↓→↑", ""),
    "signs": "My policy\n\n" + drawing("<v>^", " "),
    "letters": drawing("LDRU", ","),
    "compass": drawing("WSEN", " | "),
    "words": json.dumps([["left", "down", "right", "up"][action] for action in BEST]),
}


def forms(**groups):
    return [pytest.param(data, id=f"{kind}: {name}") for kind, group in groups.items() for name, data in group.items()]


@pytest.mark.parametrize("data", forms(q=NUMBERED_Q, named=NAMED_Q, policy=NUMBERED_POLICIES, drawn=NAMED_POLICIES))
def test_every_form_of_the_best_policy_is_optimal(data, tmp_path):
    (file := tmp_path / "answer").write_bytes(data if isinstance(data, bytes) else data.encode())
    judged = rlsim.evaluate(rlsim.load("frozen-lake", actions="left,down,right,up"), file)
    assert judged.start_value == pytest.approx(0.542026, abs=1e-6)


@pytest.mark.parametrize("data", forms(q=NUMBERED_Q, named=NAMED_Q))
def test_every_form_of_a_q_table_gives_the_starting_values(data):
    q = parse_initial_values(data, rlsim.load("frozen-lake", actions="left,down,right,up").problem().mdp).q
    assert (len(q), q["3,1"]) == (11, {"left": -1.625, "down": -1.625, "right": -1.125, "up": -1.625})


@pytest.mark.parametrize("data", forms(q=NUMBERED_Q, policy=NUMBERED_POLICIES))
def test_numbers_whose_order_is_in_doubt_are_asked_about(data):
    with pytest.raises(InputError, match="--set actions=left,down,right,up"):
        parse_policy(data, rlsim.load("frozen-lake").problem().mdp)


@pytest.mark.parametrize("data", forms(named=NAMED_Q, drawn=NAMED_POLICIES))
def test_names_leave_no_doubt(data):
    assert parse_policy(data, rlsim.load("frozen-lake").problem().mdp)["3,1"] in ("right", {"right": 1})


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (saved(np.save, np.array([{}], object)), "never loads"),
        (saved(np.save, Q[:5]), r"shape \(5, 4\)"),
        ("→→→+\n↑#↑-\nS→↑←", "cell 2,0 holds 'S'"),
        ("→→→\n↑#↑", "3 rows of 4 cells"),
        ("hello", "no policy"),
    ],
)
def test_a_refusal_names_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        parse_policy(data, rlsim.load("toy-grid").problem().mdp)


def test_several_arrows_in_a_cell_are_equally_likely():
    policy = parse_policy("→ → → +1\n↑ # ↑ -1\n↑→ → ↑ ←", rlsim.load("toy-grid").problem().mdp)
    assert policy["2,0"] == {"up": 0.5, "right": 0.5}


def chart(soft_label):
    rows = {
        "5-8": "H" * 10,
        "9": "HDDDDHHHHH",
        "10-11": "DDDDDDDDHH",
        "12": "HHSSSHHHHH",
        "13-16": "SSSSSHHHHH",
        "17+": "S" * 10,
    }
    rows |= {soft_label.format(card): "H" * 10 for card in range(2, 7)} | {"4": "H" * 10}
    rows |= {soft_label.format(7): ["stand", *["double down/stand"] * 4, "S", "S", "hit", "H", "S"]}
    rows |= {soft_label.format(card): "S" * 10 for card in (8, 9)} | {"8,8": "P" * 10, "AA": "P" * 10}
    return "\n".join(["Hand,2,3,4,5,6,7,8,9,10,A", *(",".join([label, *cells]) for label, cells in rows.items())])


@pytest.mark.parametrize("soft_label", ["A{}", '"A,{}"', "A,{}"])
@pytest.mark.parametrize("doubling", [False, True])
def test_a_blackjack_chart(soft_label, doubling, tmp_path):
    (file := tmp_path / "chart.csv").write_text(chart(soft_label))
    world = rlsim.load("blackjack", double_down=doubling)
    policy = parse_policy(file.read_text(), world.problem().mdp)
    asked = "hard 12 vs 3", "hard 12 vs 4", "hard 16 vs A", "soft 12 vs 6", "soft 18 vs 4", "soft 18 vs 9"
    assert [policy[state] for state in asked] == ["hit", "stay", "hit", "hit", "double" if doubling else "stay", "hit"]
    assert rlsim.evaluate(world, file).start_value == pytest.approx(rlsim.solve(world).start_value, abs=0.005)


def test_the_states_of_gymnasiums_blackjack(tmp_path):
    states = [(total, card, ace) for total in range(4, 32) for card in range(1, 11) for ace in (0, 1)]
    book = rlsim.evaluate("blackjack", rlsim.load("blackjack").subject.threshold_policy(20)).start_value
    for choice in (lambda hits: int(hits)), (lambda hits: [-0.5, 0.1 if hits else -1]):
        (file := tmp_path / "policy.json").write_text(json.dumps({str(each): choice(each[0] < 20) for each in states}))
        assert rlsim.evaluate("blackjack", file).start_value == pytest.approx(book)


def test_numbers_as_wide_as_the_map_are_no_arrows():
    world = rlsim.load({"kind": "grid", "map": ["." * 100] * 2})
    policy = parse_policy(
        saved(np.savetxt, np.tile([1, 3, 2, 0.5], (200, 1)), fmt="%.18e", delimiter="  "), world.problem().mdp
    )
    assert set(policy.values()) == {"right"}


@pytest.mark.parametrize("read", [parse_policy, parse_initial_values])
@pytest.mark.parametrize("header", ["Tila,Vasen,Alas,Oikea,Ylös", "state,left,down,rihgt,up", "s,a3,a2,a1,a0"])
def test_headings_that_are_not_understood_are_asked_about(read, header):
    with pytest.raises(InputError, match="which column is which action"):
        read(table(header, Q, range(16)), rlsim.load("frozen-lake", actions="left,down,right,up").problem().mdp)
