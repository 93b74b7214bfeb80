"""Open and close sessions continuously, and check that the server's memory stops growing.

The optional argument is the duration in minutes, 20 by default.
"""

import asyncio
import itertools
import random
import sys
from collections.abc import Iterator
from time import monotonic

import numpy as np
import psutil

from benchmarks.load import assert_session_isolated
from benchmarks.websocket_client import generate_session_csv, open_session, serve_app_with_process

CONCURRENT_SESSION_COUNT = 6
PAGE_NAMES = ("learning-rate", "scaling", "steps", "model", "diagnose", "predict", "talk")
MAX_GROWTH_RATIO = 1.15
"""The limit on the last quarter's mean memory, relative to the third quarter's."""


async def run_sessions(url: str, session_numbers: Iterator[int], deadline: float) -> None:
    """Run one session after another until the monotonic clock reaches `deadline`."""
    while monotonic() < deadline:
        session_number = next(session_numbers)
        rng = random.Random(session_number)
        row_count = rng.choice([300, 5_000, 50_000])
        content = await asyncio.to_thread(generate_session_csv, session_number, row_count)
        async with open_session(url) as client:
            await client.open_page("data")
            await client.upload_file(f"session-{session_number}.csv", content)
            await client.open_page("")
            for _ in range(4):
                await client.move_slider("rate_slider", rng.uniform(0.2, 0.8))
                await asyncio.sleep(2)
            for page_name in rng.sample(PAGE_NAMES, 3):
                await client.open_page(page_name)
                assert_session_isolated(client, session_number)
                await asyncio.sleep(2)


async def run_soak_test(url: str, process: psutil.Process, minutes: float) -> bool:
    session_numbers, deadline = itertools.count(), monotonic() + 60 * minutes
    workers = asyncio.gather(
        *(run_sessions(url, session_numbers, deadline) for _ in range(CONCURRENT_SESSION_COUNT))
    )
    rss_megabytes = []
    while monotonic() < deadline and not workers.done():
        rss_megabytes.append(process.memory_info().rss / 1e6)
        await asyncio.sleep(2)
    await workers
    quarter_means = [float(quarter.mean()) for quarter in np.array_split(rss_megabytes, 4)]
    session_count = next(session_numbers)
    print(f"{session_count} sessions in {minutes:g} minutes; peak {max(rss_megabytes):,.0f} MB")
    print("Mean MB by quarter:", ", ".join(f"{mean:,.0f}" for mean in quarter_means))
    return quarter_means[3] <= MAX_GROWTH_RATIO * quarter_means[2]


if __name__ == "__main__":
    duration_minutes = float(sys.argv[1]) if sys.argv[1:] else 20.0
    with serve_app_with_process() as (app_url, server_process):
        sys.exit(not asyncio.run(run_soak_test(app_url, server_process, duration_minutes)))
