"""The linear methods as the book writes them, with dense vectors, to be given the steps that a run took.

A step is (x, reward, x′, ρ, whether it ends its episode), where x′ is 0 after a terminal step.
"""

import numpy as np


def episodes(steps):
    ends = [index + 1 for index, step in enumerate(steps) if step[-1]]
    return [steps[first:end] for first, end in zip([0, *ends], ends, strict=False)]


def gradient_mc(steps, w, gamma, alpha):
    for episode in episodes(steps):
        for t in reversed(range(len(episode))):
            g = sum(gamma**k * step[1] for k, step in enumerate(episode[t:]))
            x, rho = episode[t][0], np.prod([step[3] for step in episode[t:]])
            w = w + alpha * rho * (g - w @ x) * x
    return w


def n_step_td(steps, w, gamma, alpha, n):
    for episode in episodes(steps):
        for t, (x, *_) in enumerate(episode):
            ahead = episode[t : t + n]
            g = sum(gamma**k * step[1] for k, step in enumerate(ahead)) + gamma ** len(ahead) * w @ ahead[-1][2]
            w = w + alpha * np.prod([step[3] for step in ahead]) * (g - w @ x) * x
    return w


def td_lambda(steps, w, gamma, alpha, lambda_, emphatic=False):
    for episode in episodes(steps):
        z, follow_on, last_rho = 0, 0, 0
        for x, reward, next_x, rho, _ in episode:
            follow_on, last_rho = last_rho * gamma * follow_on + 1, rho
            z = rho * (gamma * lambda_ * z + (lambda_ + (1 - lambda_) * follow_on if emphatic else 1) * x)
            w = w + alpha * (reward + gamma * w @ next_x - w @ x) * z
    return w


def online_lambda_return(steps, w, gamma, alpha, lambda_):
    """The forward view, which redoes the whole episode at each horizon. The true online methods must equal it."""
    for episode in episodes(steps):
        history = [w]
        for horizon in range(1, len(episode) + 1):
            w, targets, later = history[0], [], 0
            for t in reversed(range(horizon)):  # the return from t, less the estimate that it corrects
                x, reward, next_x, rho, _ = episode[t]
                targets.append(target := reward + gamma * history[t] @ next_x + gamma * lambda_ * later)
                later = rho * (target - history[max(t - 1, 0)] @ x)
            for (x, _, _, rho, _), target in zip(episode, reversed(targets), strict=False):
                w = w + alpha * rho * (target - w @ x) * x
            history.append(w)
    return w


def lstd(steps, w, gamma, lambda_, epsilon):
    a, b = epsilon * np.eye(len(w)), epsilon * w
    for episode in episodes(steps):
        z = 0
        for x, reward, next_x, rho, _ in episode:
            z = rho * (gamma * lambda_ * z + x)
            a, b = a + np.outer(z, x - gamma * next_x), b + reward * z
    return np.linalg.solve(a, b)


def tdc(steps, w, gamma, alpha, beta):
    v = np.zeros_like(w)
    for x, reward, next_x, rho, _ in steps:
        delta = reward + gamma * w @ next_x - w @ x
        w, v = w + alpha * rho * (delta * x - gamma * (v @ x) * next_x), v + beta * rho * (delta - v @ x) * x
    return w


def differential(steps, w, gamma, alpha, beta):
    average = 0
    for x, reward, next_x, _, _ in steps:
        delta = reward - average + w @ next_x - w @ x
        w, average = w + alpha * delta * x, average + beta * delta
    return w
