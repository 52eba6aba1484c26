"""Sets of numbers as text, such as "-9 to -3.5, +0, 1e19 to max, nan"."""

import math
import re
import sys
from functools import cache
from typing import NamedTuple

import numpy as np

from opgauge.dtypes import Array
from opgauge.errors import UsageError

# Beyond every finite number, and short of every one but zero, in any dtype.
MAX, MIN = sys.float_info.max, math.ulp(0.0)
_NAMED = {"max": MAX, "-max": -MAX, "min": MIN, "-min": -MIN}


class Range(NamedTuple):
    """Both ends belong to it."""

    low: float
    high: float


class Ranges(NamedTuple):
    ranges: tuple[Range, ...]
    # Of "nan", "+0" and "-0", which no comparison singles out.
    specials: frozenset[str]

    def hold(self, values: Array) -> Array:
        inside = np.zeros(values.shape, bool)
        for low, high in self.ranges:
            inside |= (values >= low) & (values <= high)
        for special in self.specials:
            is_zero = (values == 0) & (np.signbit(values) == (special == "-0"))
            inside |= np.isnan(values) if special == "nan" else is_zero
        return inside


@cache
def parse_ranges(text: str) -> Ranges:
    ranges, specials = [], set()
    for item in text.lower().replace("\N{MINUS SIGN}", "-").split(","):
        if zero := re.fullmatch(r"\s*([-+]0)(\.0*)?\s*", item):
            specials.add(zero[1])
        elif item.strip() == "nan":
            specials.add("nan")
        else:
            ends = [_number(end.strip(), text) for end in item.split(" to ", 1)]
            if ends[0] > ends[-1]:
                raise UsageError(f"the range {item.strip()!r} runs backwards")
            ranges.append(Range(ends[0], ends[-1]))
    return Ranges(tuple(ranges), frozenset(specials))


def _number(word: str, text: str) -> float:
    if word in _NAMED:
        return _NAMED[word]
    if not re.fullmatch(r"[-+]?(inf|((0|[1-9]\d*)(\.\d*)?|\.\d+)(e[-+]?\d+)?)", word):
        raise UsageError(f"cannot read {text!r}: write ranges such as '-9 to -3.5, +0, 1e19 to max, nan'")
    return float(word)


def range_text(low: float, high: float) -> str:
    return " to ".join(dict.fromkeys(map(number_text, (low, high))))


def number_text(number: float) -> str:
    names = {value: name for name, value in _NAMED.items()}
    short = f"{number:g}" if float(f"{number:g}") == number else repr(float(number))
    return names.get(number) or re.sub(r"e\+?(-?)0*", r"e\1", short)
