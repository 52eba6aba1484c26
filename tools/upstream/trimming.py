"""Takes the tests that do not compile out of a file, so that the others can run."""

import json
import re

_RAW_STRING = re.compile(r'R"(\w*)\(.*?\)\1"', re.DOTALL)
# A test or a function at the top level, as clang-format lays it out.
_DEFINITION = re.compile(
    r"^(?!namespace|class|struct|using|template)(?P<head>[A-Za-z][^;{}]*\) \{)\n.*?^}$",
    re.MULTILINE | re.DOTALL,
)
_TEST = re.compile(r"(?:XLA_|TYPED_)*TEST\w*\(\s*(\w+),\s*(\w+)")


def errors_by_line(diagnostics: str, file: str) -> dict[int, str]:
    """An error in a header counts for the line of `file` that led to it."""
    errors: dict[int, str] = {}
    message = ""
    for path, line, kind, text in re.findall(
        r"^(\S+?):(\d+):\d+: (error|note): (.*)", diagnostics, re.MULTILINE
    ):
        message = text if kind == "error" else message
        if path.endswith(file) and (kind == "error" or text.endswith("requested here")):
            errors.setdefault(int(line), message)
    return errors


def trim(text: str, errors: dict[int, str]) -> tuple[str, dict[str, str]] | None:
    """The new text, and by name why each test was left out. None if an error lies outside every definition.

    A test that is left out reports itself as skipped. A function goes, and its callers follow next time.
    """
    masked = _RAW_STRING.sub(lambda string: re.sub(r".", " ", string[0]), text)
    first_line = text.index("#line 1\n")
    remaining, left_out, pieces, done = dict(errors), {}, [], 0
    for definition in _DEFINITION.finditer(masked):
        lines = [masked.count("\n", first_line, end) for end in definition.span()]
        causes = [remaining.pop(line) for line in range(lines[0], lines[1] + 1) if line in remaining]
        if not causes:
            continue
        replacement = ""
        if test := _TEST.match(definition["head"]):
            left_out[f"{test[1]}.{test[2]}"] = causes[0]
            replacement = f"{definition['head']} GTEST_SKIP() << {json.dumps('left out: ' + causes[0])}; }}"
        pieces += [text[done : definition.start()], replacement]
        pieces.append("\n" * (lines[1] - lines[0] - replacement.count("\n")))
        done = definition.end()
    return None if remaining or not pieces else ("".join([*pieces, text[done:]]), left_out)
