import inspect
import weakref

import numpy as np
import pytest

from linreg_app.common.caching import cache_last_result


class Owner:
    """An object to cache on, which records the arguments of every uncached call."""

    def __init__(self):
        self.calls = []


@cache_last_result
def build_array(owner, values, scale=1):
    """Return `values` times `scale`, as a new array on every call."""
    owner.calls.append((values, scale))
    return np.array(values) * scale


@cache_last_result
def record_call(owner, should_raise=False):
    owner.calls.append(should_raise)
    if should_raise:
        raise ValueError("should_raise is True")


def test_cache_last_result_reuses_result_for_equal_unhashable_arguments():
    owner = Owner()
    assert build_array(owner, [1, 2], scale=3) is build_array(owner, [1, 2], scale=3)
    assert owner.calls == [([1, 2], 3)]


def test_cache_last_result_recomputes_when_positional_or_keyword_argument_changes():
    owner = Owner()
    assert build_array(owner, [1], scale=2).tolist() == [2]
    assert build_array(owner, [5], scale=2).tolist() == [10]
    assert build_array(owner, [5], scale=3).tolist() == [15]


def test_cache_last_result_retains_only_last_result():
    owner = Owner()
    for values in ([1], [2], [1]):
        build_array(owner, values)
    assert len(owner.calls) == 3


def test_cache_last_result_separates_owners():
    assert build_array(Owner(), [1]) is not build_array(Owner(), [1])


def test_cache_last_result_separates_functions():
    owner = Owner()
    result = build_array(owner, [1])
    record_call(owner)
    assert build_array(owner, [1]) is result


def test_cache_last_result_caches_none():
    owner = Owner()
    assert record_call(owner) is record_call(owner) is None
    assert owner.calls == [False]


def test_cache_last_result_does_not_cache_exception():
    owner = Owner()
    for _ in range(2):
        with pytest.raises(ValueError, match="should_raise"):
            record_call(owner, should_raise=True)
    assert owner.calls == [True, True]


def test_cache_last_result_recomputes_after_memo_is_deleted():
    owner = Owner()
    result = build_array(owner, [1])
    del owner.memo
    assert build_array(owner, [1]) is not result


def test_cache_last_result_releases_result_with_owner():
    owner = Owner()
    result_reference = weakref.ref(build_array(owner, [1]))
    assert result_reference() is not None
    del owner
    assert result_reference() is None


def test_cache_last_result_preserves_name_and_signature():
    assert build_array.__name__ == "build_array"
    assert list(inspect.signature(build_array).parameters) == ["owner", "values", "scale"]
