"""Reads and writes results files."""

import json
from collections import Counter
from pathlib import Path

import msgspec
from msgspec.structs import asdict, replace

from opgauge.dtypes import COMPLEX128
from opgauge.errors import UsageError
from opgauge.files import read_text, write_atomically
from opgauge.judge.elements.building import ordinary_rows
from opgauge.results.model import FORMAT, Finding, Results
from opgauge.text import from_text


class _Header(msgspec.Struct):
    format: int


def read_results(path: Path) -> Results:
    text = read_text(path)
    if not text.strip():
        raise UsageError(f"{path} is empty")
    try:
        # The format comes first: a newer file need not fit today's records.
        version = msgspec.json.decode(text, type=_Header).format
        if version != FORMAT:
            advice = "; upgrade opgauge" if version > FORMAT else ""
            raise UsageError(f"{path} has format {version}, and this opgauge reads format {FORMAT}{advice}")
        results = msgspec.json.decode(text, type=Results)
    except msgspec.ValidationError as error:
        raise UsageError(f"{path} is not an opgauge results file: {error}") from None
    except RecursionError:
        raise UsageError(f"{path} is not an opgauge results file: it is nested too deeply") from None
    except msgspec.DecodeError as error:
        problem = "is cut short or damaged" if text.startswith("{") else "is not an opgauge results file"
        raise UsageError(f"{path} {problem}: {error}") from None
    for case_id, count in Counter(case.id for case in results.cases).most_common(1):
        if count > 1:
            raise UsageError(f"{path} holds the case {case_id} {count} times")
    for case in results.cases:
        for finding in case.findings:
            if finding.ordinary is None:
                finding.ordinary = _looks_ordinary(finding)
    return results


def _looks_ordinary(finding: Finding) -> bool:
    """opgauge 0.1.0 kept only the worst element, so that one decides. Its long lanes were all ordinary."""
    try:
        operands = [from_text(text, COMPLEX128).reshape(1, -1) for text in finding.inputs]
    except UsageError:  # Booleans.
        return True
    return finding.kind != "zero_sign" and (not operands or bool(ordinary_rows(operands)[0]))


def write_results(results: Results, path: Path) -> None:
    """One case to a line, so that grep and a text diff work on the file."""
    fields = {name: msgspec.Raw(_encode(value)) for name, value in asdict(replace(results, cases=[])).items()}
    cases = msgspec.Raw(b"[\n" + b",\n".join(map(_encode, results.cases)) + b"\n]")
    write_atomically(path, _encode(fields | {"cases": cases}) + b"\n")


def _encode(record: object) -> bytes:
    try:
        return msgspec.json.encode(record)
    except UnicodeEncodeError:  # An engine's message may hold a path that is not UTF-8.
        text = json.dumps(msgspec.to_builtins(record), ensure_ascii=False)
        return msgspec.json.encode(json.loads(text.encode(errors="replace")))
