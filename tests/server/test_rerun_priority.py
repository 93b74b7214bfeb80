from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from linreg_app.server import rerun_priority
from linreg_app.server.rerun_priority import prioritize_rerun, wait_for_reruns


@pytest.fixture
def executor():
    with ThreadPoolExecutor(1) as pool:
        yield pool


def test_wait_for_reruns_blocks_until_rerun_ends_even_by_exception(executor, monkeypatch):
    monkeypatch.setattr(rerun_priority, "PRIORITY_SECONDS", 60)
    with pytest.raises(InterruptedError), prioritize_rerun():  # noqa: PT012
        future = executor.submit(wait_for_reruns)
        assert wait([future], timeout=0.05).not_done
        raise InterruptedError
    assert wait([future], timeout=30).done


def test_wait_for_reruns_returns_during_rerun_past_its_priority(executor, monkeypatch):
    monkeypatch.setattr(rerun_priority, "PRIORITY_SECONDS", 0.01)
    with prioritize_rerun():
        monkeypatch.setattr(rerun_priority, "PRIORITY_SECONDS", 60)
        assert wait([executor.submit(wait_for_reruns)], timeout=30).done
