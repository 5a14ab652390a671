"""Students' files for tests: the template, with some of its text replaced."""

from rlsim.core.paths import RESOURCES

TEMPLATE = (RESOURCES / "agents/template.py").read_text(encoding="utf-8")
TARGET = "target = reward + self.gamma * future"
TARGET_LINE = TEMPLATE[: TEMPLATE.index(TARGET)].count("\n") + 1

SARSA = {
    "next_state, done)": "next_state, next_action, done)",
    "max(self.q[next_state].values())": "self.q[next_state][next_action]",
}

MONTE_CARLO = """
class Agent:
    def __init__(self, actions, gamma):
        self.gamma, self.values, self.counts, self.episode = gamma, {}, {}, []

    def learn(self, state, reward, done, cut):
        self.episode.append((state, reward))
        total = 0
        while (done or cut) and self.episode:
            state, reward = self.episode.pop()
            total = reward + self.gamma * total
            if all(state != earlier for earlier, _ in self.episode):
                self.counts[state] = self.counts.get(state, 0) + 1
                old = self.values.get(state, 0)
                self.values[state] = old + (total - old) / self.counts[state]
"""


def written(path, changes=None, source=TEMPLATE):
    for old, new in (changes or {}).items():
        assert old in source
        source = source.replace(old, new)
    path.write_text(source, encoding="utf-8")
    return str(path)


def doing(path, statement):
    """An agent whose `learn` runs this statement, on the line `TARGET_LINE`."""
    return written(path, {TARGET: f"{statement}\n        {TARGET}"})
