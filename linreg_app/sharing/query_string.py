"""Conversion between a page and a link's query string, with one parameter for each setting."""

import json
from collections.abc import Iterator, Mapping
from copy import replace
from dataclasses import dataclass
from typing import Any

import msgspec

from linreg_app.analysis.analysis import Analysis, load_example_table
from linreg_app.analysis.serialization import decode_study, encode_study, get_format_version
from linreg_app.analysis.study import (
    FileSource,
    FrozenStruct,
    RowNumber,
    Study,
    create_study,
    example,
)
from linreg_app.analysis.transforms import FitError
from linreg_app.sharing.levels import decode_levels, encode_levels
from linreg_app.sharing.page_state import PageState, PlayerState
from linreg_app.tables import Table
from linreg_app.tables.generators import GENERATORS
from linreg_app.tables.samples import SAMPLES


@dataclass(frozen=True)
class ParsedLink:
    """The content of a link, before it has been validated against a Table."""

    study: Study
    """For a file source, categorical levels are indices until `resolve_file_link` maps them."""
    page_state: PageState
    """For a file source, it has indices until `resolve_page_state` maps them."""
    warnings: tuple[str, ...]
    """One sentence for each invalid value that was ignored."""
    version: int


def build_link_query(analysis: Analysis, page_state: PageState) -> dict[str, str]:
    """Return the query parameters that store the Study of `analysis` and `page_state`.

    Categorical levels are cell values, so a link to a file stores only their indices.
    """
    study, options, records = analysis.study, page_state.options, page_state.records
    if isinstance(study.source, FileSource):
        study, options = encode_levels(study, analysis.table), _encode_terms(options, analysis)
        records = {key: encode_levels(record, analysis.table) for key, record in records.items()}
    encoded_study = encode_study(study)
    version = encoded_study.pop("version")
    parameters: dict[str, Any] = {}
    groups = encoded_study | {"view": options, "record": records, "player": page_state.players}
    for prefix, values in groups.items():
        parameters |= {f"{prefix}.{name}": value for name, value in values.items()}
    if page_state.selected_row_numbers:
        parameters["selection"] = page_state.selected_row_numbers
    # The version is required, so in last position it reveals a truncated query.
    parameters["version"] = version
    return {name: _format_value(msgspec.to_builtins(value)) for name, value in parameters.items()}


def parse_link_query(
    query: Mapping[str, str], record_types: Mapping[str, type[FrozenStruct]] = frozendict()
) -> ParsedLink:
    """Parse the parameters `query`, with the type of each record id in `record_types`.

    Raise ValueError if the version or the source is unknown.
    """
    parameters = {name: _parse_value(text) for name, text in query.items()}
    version = get_format_version(parameters)
    encoded_study = encode_study(_build_base_study(parameters)) | {"version": version}
    options, records, players, selection, warnings = {}, {}, {}, tuple[int, ...](), []
    for name, value in parameters.items():
        prefix, _, key = name.partition(".")
        try:
            if prefix == "view":
                options[key] = value
            elif prefix == "record":
                records[key] = msgspec.convert(value, record_types[key])
            elif prefix == "player":
                players[key] = msgspec.convert(value, PlayerState)
            elif name == "selection":
                selection = msgspec.convert(value, tuple[RowNumber, ...])
            elif isinstance(settings := encoded_study.get(prefix), dict):
                decode_study(encoded_study | {prefix: settings | {key: value}})
                settings[key] = value
        except KeyError, ValueError:
            warnings.append(f"{name[:40]} cannot be {query[name][:40]}.")
    page_state = PageState(options, records, players, selection)
    return ParsedLink(decode_study(encoded_study), page_state, tuple(warnings), version)


def resolve_page_state(page_state: PageState, analysis: Analysis) -> PageState:
    """Return the parsed `page_state` with the levels and terms of `analysis` for their indices."""
    if not isinstance(analysis.study.source, FileSource):
        return page_state
    options = {key: _decode_term(value, analysis) for key, value in page_state.options.items()}
    records = {key: decode_levels(item, analysis.table) for key, item in page_state.records.items()}
    return replace(page_state, options=options, records=records)


def resolve_example_link(link: ParsedLink) -> tuple[Study, list[str]]:
    """Return the Study of a `link` to a generator or sample, and warnings for ignored values."""
    study, warnings = link.study, list(link.warnings)
    default_study = example(study.source.name)
    try:
        table = load_example_table(study.source)
    except ValueError as error:
        warnings.append(str(error))
        study = replace(study, source=default_study.source)
        table = load_example_table(study.source)
    return _replace_invalid_settings(study, default_study, table, warnings)


def resolve_file_link(
    link: ParsedLink, table: Table, default_study: Study
) -> tuple[Study, list[str]]:
    """Return the Study of a `link` to the file read as `table`, and warnings for ignored values.

    `default_study` supplies the settings that replace invalid ones.
    """
    study = decode_levels(link.study, table)
    default_study = replace(default_study, source=study.source)
    warnings = [*link.warnings, *_iter_missing_level_warnings(link.study, study)]
    return _replace_invalid_settings(study, default_study, table, warnings)


def _iter_missing_level_warnings(stored_study: Study, study: Study) -> Iterator[str]:
    """Yield a warning for each filter of `stored_study` that has lost a level in `study`."""
    for stored, row_filter in zip(stored_study.rows.filters, study.rows.filters, strict=True):
        if len(row_filter.levels or ()) < len(stored.levels or ()):
            yield f"The filter on {stored.column[:40]} names a level that the file lacks."


def _build_base_study(parameters: Mapping[str, Any]) -> Study:
    """Return the default Study for the source that `parameters` names."""
    source_type, name, sha256 = (
        parameters.get(f"source.{field_name}") for field_name in ("type", "name", "sha256")
    )
    if source_type == "file" and isinstance(name, str) and isinstance(sha256, str):
        return create_study(FileSource(sha256, name), "", ())
    if isinstance(name, str) and (name in GENERATORS or name in SAMPLES):
        return example(name)
    raise ValueError(f"It names no data that this app has: source.name is {str(name)[:40]}.")


def _replace_invalid_settings(
    study: Study, default_study: Study, table: Table, warnings: list[str]
) -> tuple[Study, list[str]]:
    """Replace the rows, the model or both with the defaults until `study` can be fitted."""
    warnings = list(warnings)
    with_default_rows = replace(study, rows=default_study.rows)
    for candidate in (
        study,
        with_default_rows,
        study.with_model(default_study.model),
        with_default_rows.with_model(default_study.model),
    ):
        try:
            fitted_model = Analysis(table, candidate).fitted_model
        except FitError as error:
            warnings.append(str(error))
            continue
        start, time_column = candidate.descent.start, candidate.inference.time
        if isinstance(start, tuple) and len(start) != len(fitted_model.fit.theta):
            warnings.append("descent.start has the wrong number of values.")
            candidate = candidate.with_descent(start=None)
        if time_column is not None and not _is_number_or_date_column(table, time_column):
            warnings.append(f"inference.time cannot be {time_column[:40]}.")
            candidate = candidate.with_inference(time=None)
        return candidate, list(dict.fromkeys(warnings))
    return default_study, list(dict.fromkeys(warnings))


def _is_number_or_date_column(table: Table, name: str) -> bool:
    return name in table.frame and table.get_column_kind(name) in ("number", "date")


def _encode_terms(options: Mapping[str, Any], analysis: Analysis) -> dict[str, Any]:
    """Replace the name of a term, which may quote a level, by `{"term": index}` in `options`."""
    names = [name if name not in analysis.table.frame else None for name in _list_terms(analysis)]
    return {
        key: {"term": names.index(value)} if isinstance(value, str) and value in names else value
        for key, value in options.items()
    }


def _decode_term(value: Any, analysis: Analysis) -> Any:
    match value:
        case {"term": int(index)} if 0 <= index < len(names := _list_terms(analysis)):
            return names[index]
    return value


def _list_terms(analysis: Analysis) -> list[str]:
    try:
        return list(analysis.fitted_model.design.term_names)
    except FitError:
        return []


def _format_value(value: Any) -> str:
    """Format `value` as JSON, but leave a string unquoted if it parses back to itself."""
    if isinstance(value, str) and _parse_value(value) == value:
        return value
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _parse_value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError, RecursionError:
        return text
