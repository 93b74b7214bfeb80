"""Run the benchmarks named on the command line, or all of them, each in its own process."""

import os
import subprocess
import sys

NAMES = (
    "core",
    "checks",
    "model_views",
    "groups",
    "large_tables",
    "forecast",
    "read_table",
    "playback",
    "dragging",
    "lessons",
    "talk",
    "worksheet",
    "memory",
    "startup",
    "pages",
    "media_export",
)

failed_names = []
for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}\n", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=False).returncode:
        failed_names.append(name)
summary = f"Failed: {', '.join(failed_names)}." if failed_names else "All targets met."
print(f"\n{os.cpu_count()} cores. {summary}")
sys.exit(bool(failed_names))
