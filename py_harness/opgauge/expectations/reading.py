"""Reads expectations files."""

import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import msgspec

from opgauge.dtypes import dtype_named
from opgauge.engines.registry import EngineSpec
from opgauge.errors import UsageError, unknown_name
from opgauge.expectations.model import FORMAT, Cases, Expectation, ExpectationsFile, Ran, Region, as_list
from opgauge.files import read_text
from opgauge.judge.elements.record import OPERAND_NAMES
from opgauge.results.model import ELSEWHERE, FUZZ_FORM, MODEL_FORM, SWEEP_FORM
from opgauge.runner.selection import every_form_of
from opgauge.table.registry import OWN, op_named

ENGINES = Path(__file__).parents[1] / "engines"


def shipped_files() -> dict[str, Path]:
    """By engine."""
    return {path.stem: path for path in sorted(ENGINES.glob("*/*.toml"), key=lambda path: path.stem)}


def read_shipped(engine: str) -> ExpectationsFile:
    """A test checks their names, so that no run pays for it."""
    return msgspec.convert(tomllib.loads(read_text(shipped_files()[engine])), ExpectationsFile)


def read_expectations(path: Path) -> ExpectationsFile:
    return parse_expectations(read_text(path), path)


def parse_expectations(text: str, path: Path) -> ExpectationsFile:
    """Engines, ops and the like come back under opgauge's own names, however the file spells them.

    A mistyped name is an error, since it would match nothing without a word.
    """
    try:
        document = tomllib.loads(text)
        if (version := document.get("format")) not in (1, FORMAT):
            if isinstance(version, int) and version > FORMAT:
                raise UsageError(f"it has format {version}, and this opgauge reads {FORMAT}; upgrade opgauge")
            raise UsageError(f"an expectations file starts with `format = {FORMAT}`")
        file = msgspec.convert(document, ExpectationsFile)
        for index, entry in enumerate(file.expectation):
            _standardise(entry, f"$.expectation[{index}]", file.own_ops)
        for index, record in enumerate(file.ran):
            _standardise(record, f"$.ran[{index}]", file.own_ops)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, UsageError) as error:
        raise UsageError(f"{path}: {error}") from None
    except RecursionError:
        raise UsageError(f"{path}: it is nested too deeply to be an expectations file") from None
    return file


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{error} - at `{place}`") from None


def _standardise(entry: Expectation | Ran, place: str, own_ops: Collection[str]) -> None:
    kind, colon, target = entry.engine.strip().partition(":")
    with _at(place):
        name = kind.lower() + colon + target
        entry.backend = EngineSpec(
            "jax" if name == ELSEWHERE else name, entry.backend.strip().lower()
        ).backend
    entry.engine = name
    for key in ("regions", "findings", "cases"):
        for index, row in enumerate(getattr(entry, key, ())):
            with _at(f"{place}.{key}[{index}]"):
                _standardise_row(row, own_ops)


def _standardise_row(row: Region | Cases, own_ops: Collection[str]) -> None:
    own_ops = {name for name in as_list(row.op) if name in own_ops or name.startswith(OWN)}
    ops = [name if name in own_ops else _op_name(name) for name in as_list(row.op)]
    row.dtype = [dtype_named(name).name for name in as_list(row.dtype)]
    forms = [name.strip().lower() for name in as_list(row.form)]
    if row.op is not None:
        row.op = ops
    if row.form is not None:
        row.form = forms
    if isinstance(row, Region):
        forms = forms + as_list(row.seen_in)
        _require_among("operand", as_list(row.by), OPERAND_NAMES)
    if ops and forms and not own_ops:
        _require_among("form", forms, {SWEEP_FORM, MODEL_FORM, FUZZ_FORM}.union(*map(every_form_of, ops)))


def _require_among(what: str, names: list[str], choices: Collection[str]) -> None:
    for name in names:
        if name not in choices:
            raise unknown_name(what, name, choices)


@cache
def _op_name(spelling: str) -> str:
    return op_named(spelling).name
