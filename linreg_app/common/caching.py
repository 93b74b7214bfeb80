"""Results cached on the object that they derive from, so that sessions share no cache."""

from collections.abc import Callable
from copy import copy
from functools import wraps
from typing import Any, Concatenate, cast


def cache_last_result[Owner, **Parameters, Result](
    function: Callable[Concatenate[Owner, Parameters], Result],
) -> Callable[Concatenate[Owner, Parameters], Result]:
    """Cache the last result of `function` in the `memo` attribute of its first argument, the owner.

    The result is reused while the other arguments compare equal; they need not be hashable. Neither
    they nor the result may refer to the owner: garbage collection after a rerun is disabled, so a
    reference cycle would retain the owner's memory.
    """

    @wraps(function)
    def get_result(owner: Owner, /, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        memo: dict[Any, Any] = vars(owner).setdefault("memo", {})
        entry = memo.get(function)
        if entry is None or entry[0] != (args, kwargs):
            entry = memo[function] = (args, kwargs), function(owner, *args, **kwargs)
        return cast(Result, entry[1])

    return get_result


def copy_without_last_results[Owner](owner: Owner) -> Owner:
    """Return a shallow copy of `owner` that lacks the results of `cache_last_result`."""
    duplicate = copy(owner)
    vars(duplicate).pop("memo", None)
    return duplicate
