"""Time `read_table`, which detects the dialect, against `pandas.read_csv`, which is told it."""

import io
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.timing import print_speedup_header, report_speedup, time_interleaved
from linreg_app.tables import read_table

ROW_COUNT = 1_000_000
PEAK_MEMORY_SCRIPT = """
import sys
from linreg_app.tables import read_table

def read_kilobytes(field):
    return next(int(line.split()[1]) for line in open("/proc/self/status") if field in line)

read_table(b"x,y\\n1,2\\n", "warm-up.csv")
initial_kilobytes = read_kilobytes("VmRSS")
read_table(open(sys.argv[1], "rb").read(), "large.csv")
print(1024 * (read_kilobytes("VmHWM") - initial_kilobytes))
"""


def compare_with_pandas(label: str, content: bytes, target: float | None, **dialect: Any) -> bool:
    """Check that the numbers agree, report the speedup, and return whether it meets `target`."""

    def read_with_pandas() -> pd.DataFrame:
        return pd.read_csv(io.BytesIO(content), **dialect)

    read_with_detection = partial(read_table, content, "table.csv")
    expected = read_with_pandas().select_dtypes("number")
    np.testing.assert_allclose(read_with_detection().frame[expected.columns], expected, rtol=1e-12)
    seconds, baseline_seconds = time_interleaved(read_with_detection, read_with_pandas)
    return report_speedup(label, "pandas.read_csv", seconds, baseline_seconds, target)


def measure_peak_memory_ratio(content: bytes) -> float:
    """Return the memory that a new process needs to load and parse `content`, over its size."""
    with tempfile.TemporaryDirectory() as directory:
        (path := Path(directory, "large.csv")).write_bytes(content)
        output = subprocess.check_output([sys.executable, "-c", PEAK_MEMORY_SCRIPT, path])
    return int(output) / len(content)


def main() -> bool:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(50, 20, (ROW_COUNT, 10)).round(6)).add_prefix("x")
    clean_csv = frame.to_csv(index=False).encode()
    small_csv = frame[:200].to_csv(index=False).encode()
    semicolon_csv = clean_csv.replace(b",", b";").replace(b".", b",")
    mixed_frame = frame.iloc[:, :6].mask(rng.random((ROW_COUNT, 6)) < 0.05)
    timestamps = pd.date_range("2020-01-01", periods=ROW_COUNT, freq="min")
    mixed_frame["time"] = timestamps.strftime("%d/%m/%Y %H:%M")
    mixed_frame["kind"] = rng.choice(["flat", "house", "house, detached"], ROW_COUNT)
    mixed_frame["price"] = [f"{price:,}" for price in rng.integers(50_000, 2_000_000, ROW_COUNT)]
    mixed_csv = b"Sales\n\n" + mixed_frame.to_csv(index=False, na_rep="NA").encode()
    mixed_dialect = {"skiprows": 2, "thousands": ",", "parse_dates": ["time"], "dayfirst": True}

    print_speedup_header()
    results = [
        compare_with_pandas("Read a clean 1M x 10 CSV", clean_csv, 1 / 1.5),
        compare_with_pandas(
            "With semicolons and decimal commas", semicolon_csv, 1 / 3, sep=";", decimal=","
        ),
        compare_with_pandas(
            "With a title, NAs, dates, labels and thousands", mixed_csv, None, **mixed_dialect
        ),
        compare_with_pandas("Read a clean 200 x 10 CSV", small_csv, None),
    ]
    if sys.platform == "linux":
        megabytes, ratio = len(clean_csv) / 1e6, measure_peak_memory_ratio(clean_csv)
        print(f"\nPeak memory for the clean {megabytes:.0f} MB file, itself included: {ratio:.1f}x")
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
