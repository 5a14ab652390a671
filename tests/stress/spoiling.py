"""Ways to spoil a good file."""

import json
from copy import deepcopy

LEAVES = None, True, 0, 1, -1, 2, 7, 0.5, -0.5, 1000, 10**7, 2**31, 2**60, 10**30, 1e300, -1e300, 1e-300
ODDITIES = "", "x", "nan", "inf", "0,0", "<b>$\\frac{$", "\0", "é" * 3000, [], {}, [[]], [[1], 2], {"x": 1}
PIECES = (
    *(piece.encode() for piece in (*'",;\t\n []{}-.', "1e999", "nan", "−", "9" * 400, "1e300", "7", "e9", "e-300")),
    *(piece.encode() for piece in (*"|_+#:'()*&!<\r", "  ", "[" * 3000, "²", "٣", "\ufeff", "\u2028", "\\ud800")),
    b"\0",
    b"\xff",
)


def altered(document, random):
    """One to three of its parts are dropped, repeated, or replaced by another part or by something odd."""
    document = deepcopy(document)
    for _ in range(random.choice((1, 1, 1, 2, 3))):
        holder, key = _place(document, random)
        if key is None:
            break
        old, way = holder[key], random.random()
        if way < 0.12:
            del holder[key]
        elif way < 0.2 and isinstance(old, list):
            holder[key] = json.loads(json.dumps(random.choice((old * 2, old * 30, old[::-1]))))
        elif way < 0.3 and isinstance(old, list):
            holder[key] = [random.choice((*LEAVES, "nan", "inf", "-inf"))] * len(old)
        elif way < 0.35:
            other, its_key = _place(document, random)
            holder[key] = None if its_key is None else deepcopy(other[its_key])
        else:
            stays_a_number = isinstance(old, int | float) and way < 0.9
            holder[key] = deepcopy(random.choice(LEAVES if stays_a_number else LEAVES + ODDITIES))
    return json.dumps(document).encode()


def damaged(data, random):
    for _ in range(random.choice((1, 1, 2, 3))):
        at = random.randint(0, len(data))
        data = data[:at] + random.choice(PIECES) + data[at + random.choice((0, 0, 1, 4)) :]
    return data


def _place(node, random):
    """A part that has parts of its own is the likelier choice, so that most files get past their first checks."""
    keys = list(node if isinstance(node, dict) else range(len(node)))
    key = random.choices(keys, [5 if isinstance(node[key], dict | list) else 1 for key in keys])[0] if keys else None
    inner = None if key is None else node[key]
    deeper = inner and isinstance(inner, dict | list) and random.random() < (0.95 if isinstance(inner, dict) else 0.6)
    return _place(inner, random) if deeper else (node, key)


def with_lines_moved(data, random):
    """One line is dropped, repeated, cut short or moved."""
    lines = data.split(b"\n")
    line = lines.pop(at := random.randrange(len(lines)))
    new = random.choice(([], [line] * 2, [line[: random.randint(0, len(line))]], [line]))
    at = random.randint(0, len(lines)) if new == [line] else at
    return b"\n".join([*lines[:at], *new, *lines[at:]])


def spoilt_text(data, random):
    return (damaged if random.random() < 0.75 else with_lines_moved)(data, random)


def written(path, data):
    path.write_bytes(data)
    return path
