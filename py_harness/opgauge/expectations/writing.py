"""Writes expectations as TOML, with one region to a line."""

import json
import re
from collections.abc import Sequence
from typing import Any

import msgspec

from opgauge.expectations.model import FORMAT, Expectation, Ran, Region, as_list
from opgauge.expectations.ranges import number_text

_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
# A list of one name is written as the name.
_NAMES = ("op", "dtype", "form", "by", "result")


def render_file(expectations: Sequence[Expectation], ran: Sequence[Ran] = ()) -> str:
    entries = [*map(render_entry, expectations), *map(render_entry, ran)]
    return "\n".join([f"format = {FORMAT}\n", *entries])


def render_entry(entry: Expectation | Ran) -> str:
    lines = ["[[ran]]" if isinstance(entry, Ran) else "[[expectation]]"]
    for key, value in msgspec.to_builtins(entry).items():
        if isinstance(value, list):
            lines += [f"{key} = [", *(f"  {render_value(row)}," for row in value), "]"]
        else:
            lines.append(f"{key} = {render_value(value)}")
    return "\n".join(lines) + "\n"


def render_value(value: Any) -> str:
    match value:
        case msgspec.Struct():
            return render_value(msgspec.to_builtins(value))
        case bool():
            return str(value).lower()
        case str():  # TOML's escapes are JSON's, and DEL.
            return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
        case list():
            return f"[{', '.join(map(render_value, value))}]"
        case dict():
            return f"{{{', '.join(map(_render_pair, value, value.values()))}}}"
        case float() if (text := number_text(value)) not in ("min", "max"):
            return text
    return repr(value)


def _render_pair(key: str, value: Any) -> str:
    is_one_name = key in _NAMES and isinstance(value, list) and len(value) == 1
    name = key if _BARE_KEY.fullmatch(key) else render_value(key)
    return f"{name} = {render_value(value[0] if is_one_name else value)}"


def region_text(region: Region) -> str:
    """What comes back and where, for a reader."""
    results = [region.kind] if region.kind else list(as_list(region.result))
    results += [] if region.max_ulp is None else [f"up to {region.max_ulp:g} ULP"]
    results += [] if region.max_abs is None else [f"off by up to {region.max_abs:g}"]
    places = [f"{name} is {ranges}" for name, ranges in (region.where | region.attributes).items()]
    return ", ".join(results) + (f" where {' and '.join(places)}" if places else "")
