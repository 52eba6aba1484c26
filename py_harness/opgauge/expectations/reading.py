"""Reads expectations files."""

import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import msgspec

from opgauge.dtypes import dtype_named
from opgauge.engines.registry import EngineSpec
from opgauge.errors import UsageError
from opgauge.expectations.model import FORMAT, Cases, Expectation, ExpectationsFile, Ran, as_list
from opgauge.files import read_text
from opgauge.table.registry import op_named

ENGINES = Path(__file__).parents[1] / "engines"


def shipped_files() -> dict[str, Path]:
    """By engine."""
    return {path.stem: path for path in sorted(ENGINES.glob("*/*.toml"), key=lambda path: path.name)}


def read_expectations(path: Path) -> ExpectationsFile:
    return parse_expectations(read_text(path), path)


def parse_expectations(text: str, path: Path) -> ExpectationsFile:
    """Engines, ops and the like come back under opgauge's own names, however the file spells them."""
    try:
        document = tomllib.loads(text)
        if (version := document.get("format")) != FORMAT:
            if isinstance(version, int) and version > FORMAT:
                raise UsageError(f"it has format {version}, and this opgauge reads {FORMAT}; upgrade opgauge")
            raise UsageError(f"an expectations file starts with `format = {FORMAT}`")
        file = msgspec.convert(document, ExpectationsFile)
        for index, expectation in enumerate(file.expectation):
            _standardise_target(expectation, f"$.expectation[{index}]")
            _standardise_names(expectation.findings, f"$.expectation[{index}].findings")
        for index, record in enumerate(file.ran):
            _standardise_target(record, f"$.ran[{index}]")
            _standardise_names(record.cases, f"$.ran[{index}].cases")
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, UsageError) as error:
        raise UsageError(f"{path}: {error}") from None
    except RecursionError:
        raise UsageError(f"{path}: it is nested too deeply to be an expectations file") from None
    return file


def _standardise_target(entry: Expectation | Ran, place: str) -> None:
    """A mistyped engine or backend would match nothing, without a word."""
    kind, colon, target = entry.engine.strip().partition(":")
    try:
        spec = EngineSpec(kind.lower() + colon + target, entry.backend.strip().lower())
    except UsageError as error:
        raise UsageError(f"{error} - at `{place}`") from None
    entry.engine, entry.backend = spec.name, spec.backend


def _standardise_names(rows: Sequence[Cases], place: str) -> None:
    for index, row in enumerate(rows):
        try:
            row.op = [_op_name(name) for name in as_list(row.op)]
            row.dtype = [_dtype_name(name) for name in as_list(row.dtype)]
            row.form = [name.strip().lower() for name in as_list(row.form)]
        except UsageError as error:
            raise UsageError(f"{error} - at `{place}[{index}]`") from None


@cache
def _op_name(spelling: str) -> str:
    return op_named(spelling).name


@cache
def _dtype_name(spelling: str) -> str:
    return dtype_named(spelling).name
