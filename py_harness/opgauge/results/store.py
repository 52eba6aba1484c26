"""Reads and writes results files."""

from collections import Counter
from pathlib import Path

import msgspec

from opgauge.errors import UsageError
from opgauge.files import read_text, write_atomically
from opgauge.results.model import FORMAT, Results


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
    except msgspec.DecodeError as error:
        problem = "is cut short or damaged" if text.startswith("{") else "is not an opgauge results file"
        raise UsageError(f"{path} {problem}: {error}") from None
    for case_id, count in Counter(case.id for case in results.cases).most_common(1):
        if count > 1:
            raise UsageError(f"{path} holds the case {case_id} {count} times")
    return results


def write_results(results: Results, path: Path) -> None:
    """One case to a line, so that grep and a text diff work on the file."""
    encode = msgspec.json.Encoder().encode
    cases = msgspec.Raw(b"[\n" + b",\n".join(map(encode, results.cases)) + b"\n]")
    write_atomically(path, encode(msgspec.structs.asdict(results) | {"cases": cases}) + b"\n")
