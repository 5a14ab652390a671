actions = ["left", "right"]
start = 0
gamma = 0.95


def transitions(state, action, length=6, progress=0.35):
    last = length - 1
    if action == "left":
        yield 1, max(state - 1, 0), 0.005 if state == 0 else 0, False
    else:
        yield progress, min(state + 1, last), 1 if state == last else 0, False
        yield 0.95 - progress, state, 0, False
        yield 0.05, max(state - 1, 0), 0, False
