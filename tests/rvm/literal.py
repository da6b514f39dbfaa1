"""Tipping and Faul's algorithm as printed, with the N by N covariance and nothing reused."""

import numpy as np
from scipy.special import expit


def gaussian_state(basis, targets, alpha, beta):
    """Return S, Q, the posterior mean and covariance, and the log evidence."""
    active = np.isfinite(alpha)
    kept = basis[:, active]
    C = np.eye(len(targets)) / beta + kept / alpha[active] @ kept.T
    inverse = np.linalg.inv(C)
    covariance = np.linalg.inv(np.diag(alpha[active]) + beta * kept.T @ kept)
    mean = beta * covariance @ kept.T @ targets
    evidence = -(np.linalg.slogdet(2 * np.pi * C)[1] + targets @ inverse @ targets) / 2
    S, Q = np.diag(basis.T @ inverse @ basis), basis.T @ inverse @ targets
    return S, Q, mean, covariance, evidence


def bernoulli_state(basis, targets, alpha, _):
    """The same, for the Gaussian that matches the posterior at its mode."""
    active = np.isfinite(alpha)
    kept, prior = basis[:, active], np.diag(alpha[active])
    mean = np.zeros(active.sum())
    for _ in range(30):
        p = expit(kept @ mean)
        covariance = np.linalg.inv(kept.T * (p * (1 - p)) @ kept + prior)
        mean = mean + covariance @ (kept.T @ (targets - p) - prior @ mean)
    inverse = np.linalg.inv(np.diag(1 / (p * (1 - p))) + kept / alpha[active] @ kept.T)
    linearised = kept @ mean + (targets - p) / (p * (1 - p))
    likelihood = np.log(np.where(targets, p, 1 - p)).sum()
    evidence = likelihood + (np.linalg.slogdet(covariance @ prior)[1] - mean @ prior @ mean) / 2
    S, Q = np.diag(basis.T @ inverse @ basis), basis.T @ inverse @ linearised
    return S, Q, mean, covariance, evidence


def best_move(S, Q, alpha, barred):
    """Return the action, its column and that column's new precision."""
    deletions, others = [], []
    for i in range(len(S)):
        inside = np.isfinite(alpha[i])
        factor = alpha[i] / (alpha[i] - S[i]) if inside else 1
        s, q = factor * S[i], factor * Q[i]
        theta = q**2 - s
        if inside and theta > 1e-12:
            D = theta / s**2 - 1 / alpha[i]
            gain = D * Q[i] ** 2 / (1 + D * S[i]) - np.log1p(D * S[i])
            others.append((gain, "re-estimate", i, s**2 / theta))
        elif inside:
            deletions.append((np.log1p(s / alpha[i]) - q**2 / (s + alpha[i]), "delete", i, np.inf))
        elif theta > 1e-12 and i not in barred:
            others.append((q**2 / s - 1 - np.log(q**2 / s), "add", i, s**2 / theta))
    _, action, column, new = max(deletions or others, default=(0, "stop", -1, None))
    if action == "re-estimate" and abs(np.log(new / alpha[column])) < 1e-3:
        return "stop", -1, None
    return action, column, new


def literal_fit(X, targets, max_iter, classify=False):
    """Return (action, column, log evidence, coefficients) at the start and after each step."""
    norms = np.linalg.norm(X, axis=0)
    basis, alpha = X / norms, np.full(X.shape[1], np.inf)
    projections = basis.T @ (2 * targets - 1 if classify else targets)
    first = int(np.argmax(abs(projections)))
    if classify:
        state, beta = bernoulli_state, None
        alpha[first] = np.clip((np.log(19) * projections[first]) ** -2, 1e-3, 1e3)
    else:
        state, beta = gaussian_state, (0.1 * targets.std()) ** -2
        alpha[first] = beta**2 / ((beta * projections[first]) ** 2 - beta)

    def record(action, column):
        _, _, mean, _, evidence = state(basis, targets, alpha, beta)
        coefficients = np.zeros(len(alpha))
        coefficients[np.isfinite(alpha)] = mean
        return action, column, evidence, coefficients / norms

    steps, barred = [record("start", first)], {}
    for number in range(1, max_iter + 1):
        action, column, new = best_move(*state(basis, targets, alpha, beta)[:2], alpha, barred)
        if action == "add":
            near = np.flatnonzero(np.isfinite(alpha) & (basis[:, column] @ basis > 0.999))
            if len(near):
                action, barred[column] = "refuse", set(near)
        elif action == "delete":
            barred = {i: near - {column} for i, near in barred.items() if near != {column}}
        if action not in ("stop", "refuse"):
            alpha[column] = new
        if not classify and (number <= 10 or number % 5 == 0 or action == "stop"):
            _, _, mean, covariance, _ = state(basis, targets, alpha, beta)
            active = np.isfinite(alpha)
            gamma = 1 - alpha[active] * np.diag(covariance)
            squares = np.sum((targets - basis[:, active] @ mean) ** 2)
            updated = min((len(targets) - gamma.sum()) / squares, 1e6 / targets.var())
            if abs(np.log(updated / beta)) > 1e-6:
                beta, action = updated, "noise" if action == "stop" else action
        steps.append(record(action, column))
        if action == "stop":
            break
    return steps
