"""Enforcement of the size limits."""

import subprocess
import sys

import pytest

from linreg_app.tables import MAX_COLUMNS, limits
from tests.tables.helpers import read_text

OVERSIZED_FILES_SCRIPT = """
import resource
from linreg_app.tables import read_table
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for build_file in [
    lambda: b"1" * (200 * 2**20 + 1),
    lambda: b"x,y\\n" + b"1,2\\n" * 40_000_000,
    lambda: b'x, y\\n' + b'1, "2"\\n' * 5_100_000,
    lambda: b"x y\\r" + b"1 2\\r" * 9_000_000,
    lambda: b"1," * 2000 + b"1\\n",
    lambda: b"x,y\\n" + b"1,2\\n" * 500 + b"1," * 100_000,
    lambda: (b"1," * 1999 + b"1\\n") * 2 + b"\\n" * 4_000_000,
    lambda: b"x,y\\n" + b"1,2\\n" * 1_000_000 + b"1," * 1999,
    lambda: b"x,y\\n1,2\\n" + b"a" * 50_000_000,
]:
    try:
        read_table(build_file(), "large.csv")
    except ValueError as error:
        print(error)
print(*(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


def test_row_limit_is_inclusive(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    assert len(read_text("x,y\n1,2\n3,5\n").frame) == 2
    with pytest.raises(ValueError, match="limit of 2 rows"):
        read_text("x,y\n1,2\n3,5\n4,9\n")


def test_column_limit_is_inclusive():
    assert read_text("1.5," * (MAX_COLUMNS - 1) + "2\n").frame.shape == (1, MAX_COLUMNS)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_oversized_files_are_rejected_within_time_and_memory_bounds():
    command = [sys.executable, "-c", OVERSIZED_FILES_SCRIPT]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    *messages, peak_kb = process.stdout.splitlines()
    causes = ["200 MB", *["5,000,000 rows"] * 3, *["2,000"] * 2, *["not one table"] * 2, "4 MB"]
    for cause, message in zip(causes, messages, strict=True):
        assert cause in message
    assert int(peak_kb) < 700_000
