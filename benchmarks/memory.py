"""Measure the server's peak memory above idle, from uploading a 100 MB CSV to its diagnostics."""

import asyncio
import sys

import psutil

from benchmarks.websocket_client import generate_session_csv, open_session, serve_app_with_process

MAX_PEAK_TO_FILE_RATIO = 6.0
PAGE_NAMES = ("", "model", "diagnose")


async def upload_and_open_pages(url: str, content: bytes) -> None:
    async with open_session(url) as client:
        await client.open_page("data")
        await client.upload_file("large.csv", content)
        for page_name in PAGE_NAMES:
            await client.open_page(page_name)


async def measure_peak_rss(process: psutil.Process, url: str, content: bytes) -> int:
    """Return the peak resident bytes of `process` during a session that uploads `content`."""
    session_task, peak_rss = asyncio.create_task(upload_and_open_pages(url, content)), 0
    while not session_task.done():
        peak_rss = max(peak_rss, process.memory_info().rss)
        await asyncio.sleep(0.002)
    await session_task
    return peak_rss


def main() -> bool:
    content = generate_session_csv(1, 1_000_000, feature_count=9)
    with serve_app_with_process() as (url, process):
        # The idle memory includes the modules that these pages import.
        asyncio.run(upload_and_open_pages(url, generate_session_csv(0, 100)))
        idle_rss = process.memory_info().rss
        ratio = (asyncio.run(measure_peak_rss(process, url, content)) - idle_rss) / len(content)
    print(
        f"Upload to diagnostics of a {len(content) / 1e6:.0f} MB CSV: peak {ratio:.1f}x the file "
        f"above {idle_rss / 1e6:.0f} MB idle (at most {MAX_PEAK_TO_FILE_RATIO:g}x)."
    )
    return ratio <= MAX_PEAK_TO_FILE_RATIO


if __name__ == "__main__":
    sys.exit(not main())
