"""An agent of your own, for rlsim. Save this file, and the window starts it afresh.

States and actions are names, such as "2,0" and "up". Arguments are passed by name, so ask for those that you need.
Keep all that the agent remembers in `self`: going back in time restores that, and nothing else.
"""

import random  # seeded for you in each run, as is numpy.random


class Agent:
    """Q-learning, until you make it something else."""

    def __init__(self, actions, gamma, alpha=0.1, epsilon=0.1):
        """`actions[state]` lists a state's actions; a terminal state has none. `gamma` is the world's discount.

        Each argument that defaults to a number gets a slider, and can be given as in `-a agent.py:alpha=0.5`.
        """
        self.actions = actions
        self.gamma = gamma
        self.alpha = alpha
        self.epsilon = epsilon
        # The table that rlsim draws and judges. To predict a given policy's values instead, delete `act` and keep
        # self.values[state].
        self.q = {state: dict.fromkeys(actions[state], 0.0) for state in actions}

    def act(self, state):
        """Return one of the state's actions."""
        if random.random() < self.epsilon:
            return random.choice(self.actions[state])
        best = max(self.q[state].values())
        return random.choice([action for action, value in self.q[state].items() if value == best])

    def learn(self, state, action, reward, next_state, done):
        """Called after every step. `done` says that the episode has ended, so `next_state` has no future.

        You may also ask for:
        - `next_action`, which `act` then picks before this is called. It is None when `done`. Sarsa needs it.
        - `cut`, which says that the episode stops here without having ended. Monte Carlo needs it.
        """
        future = 0.0 if done else max(self.q[next_state].values())
        target = reward + self.gamma * future
        self.q[state][action] += self.alpha * (target - self.q[state][action])
