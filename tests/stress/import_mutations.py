"""Spoilt maps, logs, arrays and policies, as other programs save them."""

import io
from functools import cache

import numpy as np

import rlsim
from tests.stress.fake_dialogs import SAMPLES
from tests.stress.spoiling import damaged, spoilt_text, written

_MAZES = (
    *((SAMPLES / f"{name}.txt").read_bytes() for name in ("thin-walls", "maze", "lake-pasted", "grid-spaces")),
    b"3,4\nS..#\n.#..\n...G\n",
    b" _ _ _\n|S _ _|\n|_ _  |\n|G _ _|\n",
    b" __ __\n|S    |\n|__   |\n|G    |\n|__ __|\n",
    "┌─────┬──┐\n│S    │  │\n├──╴  │  │\n│G       │\n└─────┴──┘".encode(),
)
_LOGS = (
    (SAMPLES / "sampled-steps.csv").read_bytes(),
    b"episode;state;action;reward;next_state;done\n1;a;go;0,5;b;false\n1;b;go;-1;a;true\n2;a;stay;1;a;false\n",
)
_CHART = b"hand,2,3,4,5,6,7,8,9,10,A\n" + b"".join(
    hand + b",H,S,D,Ds,S,H,H,H,H,H\n" for hand in (b"<12", b"12-16", b"17+", b"soft 13-17", b"A7", b"soft 19+")
)
_POLICIES = (
    ("four-by-three", "→→→+\n↑#↑-\n↑←←←\n".encode()),
    ("four-by-three", b"[1, 1, 1, 0, 0, 0, 0, 0, 3, 3, 3]"),
    ("four-by-three", b",0,1,2,3\n" + b"".join(b"%d,0.5,-1,2e-3,0\n" % state for state in range(11))),
    ("four-by-three", b"up;right;down;left\n" + b"0,5;-1;2;0\n" * 11),
    ("football", b'{"1": [0, 1, 2], "2": {"left": 0, "right": 1, "up": 0}, "3": [0, 1, 2], "4": [0, 1, 2]}'),
    ("blackjack", _CHART),
)
_KINDS = bool, np.int8, np.uint64, np.float16, np.longdouble, complex, str, bytes, "datetime64[s]", "i4,f8"


@cache
def _world(name):
    return rlsim.load(name)


def mazes(random, folder):
    symbols = random.choice((None, None, None, {"space": "floor"}, {"space": "gap"}, {"_": "wall", "7": -5}))
    _solve(rlsim.load(written(folder / "input.txt", spoilt_text(random.choice(_MAZES), random)), symbols=symbols))


def logs(random, folder):
    _solve(rlsim.load(written(folder / "input.csv", spoilt_text(random.choice(_LOGS), random)), estimate=True))


def arrays(random, folder):
    good = {"P": np.full((2, 3, 3), 1 / 3), "R": np.ones((3, 2)), "start": np.eye(3)[0], "gamma": np.array(0.9)}
    name = random.choice(list(good))
    np.savez(file := io.BytesIO(), **good | {name: _odd_array(good[name], random)})
    data = file.getvalue() if random.random() < 0.8 else damaged(file.getvalue(), random)
    _solve(rlsim.load(written(folder / "input.npz", data)))


def policies(random, folder):
    """Each is judged, or else taken for a starting table."""
    name, good = random.choice(_POLICIES)
    data = spoilt_text(good, random)
    if random.random() < 0.3:
        np.save(file := io.BytesIO(), _odd_array(np.ones(random.choice(((11,), (11, 4), (3, 4, 4)))), random))
        name, data = "four-by-three", file.getvalue() if random.random() < 0.7 else damaged(file.getvalue(), random)
    path = written(folder / "input.txt", data)
    if random.random() < 0.7:
        assert not np.isnan(rlsim.evaluate(_world(name), path).start_value)
    else:
        assert np.isfinite(rlsim.run(_world(name), "q-learning", steps=5, table=path).values.array).all()


READERS = mazes, logs, arrays, policies


def _odd_array(good, random):
    """With another type, another shape, or one other entry."""
    if (way := random.random()) < 0.3:
        return good.astype(int).astype(random.choice(_KINDS))
    if way < 0.6:
        return np.resize(good, [random.choice((0, 1, 2, 3, 4, 11)) for _ in range(random.randint(0, 4))])
    odd = good.copy()
    odd.flat[random.randrange(odd.size)] = random.choice((0, -1, 2, 0.5, 1e308, -1e308, 1e-320, np.nan, np.inf))
    return odd


def _solve(world):
    assert world.note
    assert not np.isnan(rlsim.solve(world).values.array).any()
