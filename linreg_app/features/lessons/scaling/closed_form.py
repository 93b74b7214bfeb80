"""The path of plain descent in closed form, for runs that are too long to iterate."""

import numpy as np
from numpy.typing import NDArray

from linreg.validation import Array
from linreg_app.features.lessons.setup import LessonSetup


def compute_closed_form_path(setup: LessonSetup, rate: float, epochs: NDArray[np.int64]) -> Array:
    """Return θ at each of `epochs` for plain descent at `rate`, which must be stable.

    Along an eigenvector with eigenvalue λ, each epoch multiplies the error by 1 - rate λ.
    """
    eigenvalues, eigenvectors = setup.objective.spectrum
    gains, t, initial_error = rate * eigenvalues, epochs[:, None], setup.initial_error
    # log1p preserves a gain of 1e-20, which 1 - gain would round to zero.
    magnitudes = np.exp(t * np.log1p(-np.minimum(np.minimum(gains, 2 - gains), 1 - 1e-16)))
    factors = np.where((gains > 1) & (t % 2 == 1), -magnitudes, magnitudes)
    components = initial_error @ eigenvectors
    # Descent never moves along a direction without curvature.
    constant_error = 0.0 if setup.has_unique_minimum else initial_error - eigenvectors @ components
    errors = constant_error + (factors * components) @ eigenvectors.T
    # Epoch 0 uses the exact error, so that a start of zero has no round-off.
    return np.asarray(setup.objective.optimum + np.where(t, errors, initial_error))
