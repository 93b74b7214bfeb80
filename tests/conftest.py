"""Markers, Hypothesis settings and fixtures shared by all tests."""

import os
from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

MARKERS_BY_DIRECTORY = {"browser": "browser", "integration": "slow"}


def pytest_itemcollected(item):
    """Mark `item` according to the directory that contains it."""
    for directory_name, marker in MARKERS_BY_DIRECTORY.items():
        if item.path.is_relative_to(Path(__file__).with_name(directory_name)):
            item.add_marker(marker)


@pytest.fixture(scope="session", autouse=True)
def _limit_blas_threads():
    """Use one BLAS thread: test processes run in parallel, so more would oversubscribe the CPU."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def reference():
    """Return the directory of real files with known results, which may not be redistributed."""
    directory = os.environ.get("LINREG_REFERENCE_DATA")
    if not directory:
        pytest.skip("LINREG_REFERENCE_DATA is not set to the directory of reference files")
    return Path(directory)
