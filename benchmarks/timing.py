"""Interleaved timing of functions, and the Markdown table of their speedups."""

from collections.abc import Callable
from time import perf_counter


def time_interleaved(
    *functions: Callable[[], object], rounds: int = 5, budget_seconds: float = 4.0
) -> tuple[float, ...]:
    """Return the shortest duration in seconds of each of `functions`, over `rounds` calls.

    The calls are interleaved, so that background load affects all functions. A function is skipped
    in the remaining rounds once it has used `budget_seconds`.
    """
    durations_by_function: list[list[float]] = [[] for _ in functions]
    for _ in range(rounds):
        for function, durations in zip(functions, durations_by_function, strict=True):
            if sum(durations) < budget_seconds:
                start_time = perf_counter()
                function()
                durations.append(perf_counter() - start_time)
    return tuple(map(min, durations_by_function))


def format_duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def print_speedup_header() -> None:
    print("| Benchmark | Baseline | Speedup | Target |\n|---|---|---|---|")


def report_speedup(
    label: str,
    baseline_name: str,
    seconds: float,
    baseline_seconds: float,
    target: float | None = None,
) -> bool:
    """Print a table row, and return whether `baseline_seconds / seconds` reaches any `target`."""
    speedup = baseline_seconds / seconds
    is_met = target is None or speedup >= target
    target_text = "none" if target is None else f"{target:g}x" + ("" if is_met else " (missed)")
    speedup_text = f"{speedup:,.1f}" if speedup >= 1 else f"{speedup:.2g}"
    print(
        f"| {label}: {format_duration(seconds)} "
        f"| {baseline_name}: {format_duration(baseline_seconds)} "
        f"| {speedup_text}x | {target_text} |",
        flush=True,
    )
    return is_met
