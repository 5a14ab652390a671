"""An agent of your own, for rlsim's continuous worlds. Save this file, and the window starts it afresh.

A state is an array, such as [position, velocity], and an action is a number from 0. Arguments are passed by name, so
ask for those that you need. Keep all that the agent remembers in `self`: going back in time restores only that.
"""

import random  # seeded for you in each run, as is numpy.random

import numpy as np


class Agent:
    """Linear Q-learning, until you make it something else."""

    def __init__(self, actions, features, gamma, alpha=0.05, epsilon=0.05):
        """`actions` lists the actions' numbers. `features(state)` is the vector x, whose length is `len(features)`.

        Choose the features in the window, or as in `-a agent.py:features=raw`. To make your own, ask for `bounds` in
        the place of `features`: it has the low and the high end of each axis.
        """
        self.actions = actions
        self.features = features
        self.gamma = gamma
        self.alpha = alpha
        self.epsilon = epsilon
        self.w = np.zeros((len(actions), len(features)))  # rlsim draws and exports these weights

    def action_values(self, state):
        """Return the estimate for each action. To predict a policy's values instead, delete `act` and write `value`."""
        return self.w @ self.features(state)

    def act(self, state):
        """Return the number of an action."""
        if random.random() < self.epsilon:
            return random.choice(self.actions)
        return int(np.argmax(self.action_values(state)))

    def learn(self, state, action, reward, next_state, done):
        """Called after every step. `done` says that the episode has ended, so `next_state` has no future.

        You may also ask for:
        - `next_action`, which `act` then picks before this is called. It is None when `done`. Sarsa needs it.
        - `cut`, which says that the episode stops here without having ended. Monte Carlo needs it.
        """
        future = 0.0 if done else max(self.action_values(next_state))
        error = reward + self.gamma * future - self.action_values(state)[action]
        self.w[action] += self.alpha * error * self.features(state)
