"""Measure the rate slider's latency in thirty concurrent sessions, each with its own upload."""

import asyncio
import random
import re
import sys
from dataclasses import dataclass, field
from time import perf_counter

import numpy as np
from streamlit.proto.WidgetStates_pb2 import WidgetState

from benchmarks.timing import format_duration
from benchmarks.websocket_client import (
    SessionClient,
    generate_session_csv,
    open_session,
    serve_app_with_process,
)
from linreg_app.analysis.optimizer_descriptions import format_batch_size

SESSION_COUNT = 30
ROW_COUNT = 5_000
MOVE_INTERVAL_SECONDS = 5.0
DRAG_SECONDS = 1.0
MAX_P95_SLOWDOWN = 3.0


def assert_session_isolated(client: SessionClient, session_number: int) -> None:
    """Assert that the last response to `client` names the table of `session_number` only."""
    matches = re.findall(rb"of session (\d+)\.", client.last_response)
    numbers = set(map(int, matches))
    assert numbers == {session_number}, f"Session {session_number} received the data of {numbers}"


@dataclass
class SliderTimings:
    """The seconds from each release to its page, and the number of previews in each drag."""

    latencies: list[float] = field(default_factory=list)
    preview_counts: list[int] = field(default_factory=list)


async def measure_slider_moves(
    url: str,
    session_number: int,
    start_barrier: asyncio.Barrier,
    interval_seconds: float,
    move_count: int = 12,
    drag_seconds: float = 0.0,
) -> SliderTimings:
    """Upload a table, wait at `start_barrier`, and move the slider every `interval_seconds`."""
    rng, timings = random.Random(session_number), SliderTimings()
    async with open_session(url) as client:
        await client.open_page("data")
        content = generate_session_csv(session_number, ROW_COUNT)
        await client.upload_file(f"class-{session_number}.csv", content)
        await client.open_page("")
        await start_barrier.wait()
        await asyncio.sleep(rng.uniform(0, interval_seconds))
        for _ in range(move_count):
            next_move_time = perf_counter() + interval_seconds * rng.uniform(0.9, 1.1)
            if drag_seconds:
                timings.preview_counts.append(await client.drag_slider(drag_seconds))
            timings.latencies.append(await client.move_slider("rate_slider", rng.uniform(0.2, 0.8)))
            assert_session_isolated(client, session_number)
            await asyncio.sleep(next_move_time - perf_counter())
        return timings


async def measure_concurrent_sessions(url: str, drag_seconds: float) -> SliderTimings:
    """Return the combined timings of `SESSION_COUNT` sessions."""
    barrier = asyncio.Barrier(SESSION_COUNT)
    sessions = (
        measure_slider_moves(url, number, barrier, MOVE_INTERVAL_SECONDS, drag_seconds=drag_seconds)
        for number in range(SESSION_COUNT)
    )
    results = await asyncio.gather(*sessions)
    return SliderTimings(
        [*timings.latencies for timings in results],
        [*timings.preview_counts for timings in results],
    )


async def measure_during_longest_run(url: str) -> tuple[SliderTimings, float]:
    """Return one session's timings while another runs SGD at the budget, and that run's time."""
    barrier = asyncio.Barrier(2)
    timings_task = asyncio.create_task(measure_slider_moves(url, 1, barrier, 0.5, 24))
    async with open_session(url) as client:
        await client.open_page("")
        batch_size_id = client.find_widget("batch_size").id
        await client.rerun(WidgetState(id=batch_size_id, string_value=format_batch_size(1)))
        await client.rerun(WidgetState(id=client.find_widget("epochs").id, double_value=100_000))
        await barrier.wait()
        # The run is over the budget, so the fix button starts the longest one that is allowed.
        fix_click = WidgetState(id=client.find_widget("fix").id, trigger_value=True)
        run_seconds = await client.rerun(fix_click)
    return await timings_task, run_seconds


async def run_load_test(url: str) -> bool:
    # The first session warms up the server.
    await measure_slider_moves(url, 0, asyncio.Barrier(1), 0.0, move_count=2)
    baseline = await measure_slider_moves(url, 0, asyncio.Barrier(1), 0.3, move_count=40)
    clicking = await measure_concurrent_sessions(url, drag_seconds=0.0)
    dragging = await measure_concurrent_sessions(url, DRAG_SECONDS)
    during_run, run_seconds = await measure_during_longest_run(url)

    print("| Slider to page sent | Median | p95 | p95 slowdown |\n|---|---|---|---|")
    baseline_p95 = np.percentile(baseline.latencies, 95)
    for label, timings in {
        "One session": baseline,
        f"{SESSION_COUNT} sessions": clicking,
        f"{SESSION_COUNT} sessions that drag": dragging,
        f"During the longest allowed run ({format_duration(run_seconds)})": during_run,
    }.items():
        median, p95 = np.percentile(timings.latencies, [50, 95])
        durations = f"{format_duration(median)} | {format_duration(p95)}"
        print(f"| {label} | {durations} | {p95 / baseline_p95:.1f}x |")
    print(f"\nA drag gets {np.mean(dragging.preview_counts) / DRAG_SECONDS:.1f} previews a second.")
    worst_p95 = max(np.percentile(timings.latencies, 95) for timings in (clicking, dragging))
    return bool(worst_p95 <= MAX_P95_SLOWDOWN * baseline_p95)


if __name__ == "__main__":
    with serve_app_with_process() as (app_url, _):
        sys.exit(not asyncio.run(run_load_test(app_url)))
