"""A textbook descent loop with optional mistakes, as a reference for the mistake detection."""

import numpy as np

from tests.support.lesson_cases import LESSON_COLUMNS, build_lesson_case

X, Y = np.c_[LESSON_COLUMNS["x"], LESSON_COLUMNS["z"]], LESSON_COLUMNS["y"]
RATE, EPOCHS = 0.002, 60


def run_reference_descent(
    mistakes, scaling="none", X=X, y=Y, rate=RATE, epochs=EPOCHS, momentum=0.0
):
    """Return the coefficients that a student's loop with `mistakes` would print."""
    if "header" in mistakes:
        X, y = X[1:], y[1:]
    shift, scale = {
        "none": (0 * X[0], 1),
        "standard": (X.mean(0), X.std(0, ddof="ddof" in mistakes)),
        "minmax": (X.min(0), np.ptp(X, axis=0)),
    }["standard" if "standard" in mistakes else "none" if "none" in mistakes else scaling]
    A = np.c_[np.full(len(y), "intercept" not in mistakes), (X - shift) / scale]
    step_size = rate * (2 if "factor" in mistakes else 1) / (1 if "sum" in mistakes else len(y))
    theta, velocity = np.zeros(A.shape[1]), np.zeros(A.shape[1])
    update_groups = [slice(None)]
    if "in_turn" in mistakes:
        update_groups = range(len(theta))
    elif "intercept_first" in mistakes:
        update_groups = [0, slice(1, None)]
    elif "slopes_first" in mistakes:
        update_groups = [slice(1, None), 0]
    for _ in range(epochs):
        for group in update_groups:
            velocity[group] = momentum * velocity[group] + (A.T @ (A @ theta - y))[group]
            theta[group] -= step_size * velocity[group]
    if "scaled" in mistakes:
        return theta
    return np.r_[theta[0] - theta[1:] / scale @ shift, theta[1:] / scale]


def build_reference_analysis(scaling="none", case_name="two features", **descent):
    """Return an Analysis with the default settings of `run_reference_descent`."""
    settings = {"learning_rate": RATE, "epochs": EPOCHS, "scaling": scaling} | descent
    return build_lesson_case(case_name).with_descent(**settings)


def format_theta(theta):
    return " ".join(f"{value:.6f}" for value in theta)
