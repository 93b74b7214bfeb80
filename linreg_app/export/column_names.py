"""Unique column names for exported tables, which mix the user's names with the app's."""

from itertools import chain, count

from linreg_app.tables.csv_writer import escape_column_names

ROW_NUMBER_COLUMN = "row in file"


class UniqueColumnNames:
    """The set of column names in use in one exported table."""

    def __init__(self) -> None:
        self._reserved_names: set[str] = set()

    def reserve_name(self, name: str) -> str:
        """Reserve and return `name` as the CSV writer escapes it, numbered if already reserved."""
        (escaped_name,) = escape_column_names([name])
        candidates = chain([escaped_name], (f"{escaped_name} ({number})" for number in count(2)))
        unique_name = next(
            candidate for candidate in candidates if candidate not in self._reserved_names
        )
        self._reserved_names.add(unique_name)
        return unique_name
