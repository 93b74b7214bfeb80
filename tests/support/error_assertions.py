"""Assertions on the errors that the app raises."""

import pytest

from linreg_app.analysis.transforms import FitError


def raises_fit_error(cause):
    """Return a context manager that expects a FitError with `cause`."""
    return pytest.raises(FitError, check=lambda error: error.cause == cause)
