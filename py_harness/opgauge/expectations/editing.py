"""Changes rows of a TOML document, and leaves a person's comments in place."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import tomlkit
from msgspec import Struct

from opgauge.expectations.writing import render_value

_STRING_OR_COMMENT = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|(#[^\n]*)''', re.S
)


def comments_in(toml: str) -> Counter[str]:
    return Counter(comment.rstrip() for comment in _STRING_OR_COMMENT.findall(toml) if comment)


def has_only_comments(toml: str) -> bool:
    return not _STRING_OR_COMMENT.sub("", toml).strip()


def append(table: Any, key: str, rows: Sequence[Struct]) -> None:
    if rows:
        table.setdefault(key, tomlkit.array())
        splice(table[key], len(table[key]), rows)


def splice(array: Any, index: int, rows: Sequence[Struct]) -> None:
    """Puts `rows` in place of the row at `index`, whose comment stays. Past the end, it appends them."""
    items: list[Any] = [tomlkit.value(render_value(row)) for row in rows]
    is_inline = isinstance(array, tomlkit.items.Array)  # The other way is [[expectation.regions]] tables.
    if is_inline and not array:
        array.multiline(True)
    if index < len(array) and is_inline and items:
        array[index] = items.pop(0)
        index += 1
    elif index < len(array):
        del array[index]
    for offset, item in enumerate(items):
        array.insert(index + offset, item if is_inline else item.unwrap())
