"""Rewrites one of XLA's test files for the fixture. Its lines keep their numbers."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

PACKAGE = "upstream_tests"
FIXTURE = "xla_tests/fixture/client_library_test_base.h"

# The headers that the fixture stands in for.
_FIXTURE_HEADER = re.compile(
    r"xla/tests/((hlo|client_library)_\w*(test_base|mixin)|literal_test_util|test_macros"
    r"|xla_test_backend_predicates)\.h"
    r"|xla/hlo/testlib/(test|verified_hlo_module|hlo_hardware_independent_test_base)\.h"
    r"|xla/service/hlo_runner_interface\.h|(xla/)?tsl/lib/core/status_test_util\.h"
)
# The wheel lacks these, and they need little of XLA, so they are compiled from the checkout.
_HELPER_HEADER = re.compile(
    r"xla/reference_util\.h|xla/hlo/testlib/test_helpers\.h|xla/tsl/util/proto/proto_matchers\.h"
    r"|xla/tests/(?!aot_|local_client_|pjrt_client_)\w+\.h"
)
_LIBRARIES_NOT_IN_WHEEL = ("mlir/", "llvm/", "riegeli/", "benchmark/", "absl/status/status_matchers.h")

_INCLUDE = re.compile(r'^#include "([^"]+)".*$', re.MULTILINE)
_BASE = re.compile(r"\b(Hlo(PjRt|RunnerAgnostic|HardwareIndependent)?TestBase)\b")
_MIXIN = re.compile(r"\b(ClientLibraryTestRunner|Hlo\w*Reference)Mixin(NoAot)?<\s*ClientLibraryTestBase\s*>")
# Inside a class, a mixin goes by its bare name.
_BARE_MIXIN = re.compile(r"\bClientLibraryTestRunnerMixin(?=::)")
# The wheel does not export these.
_GOOGLETEST_NAMES = {
    "tsl::testing::RandomSeed()": "::testing::UnitTest::GetInstance()->random_seed()",
    "tsl::testing::TmpDir()": "::testing::TempDir()",
}
_BENCHMARK = re.compile(
    r"^(static )?void \w+\([:\w]*benchmark::State&.*?^}$|^BENCHMARK\(.*?;$", re.MULTILINE | re.DOTALL
)


@dataclass
class Rewritten:
    text: str = ""
    # Headers to take from the checkout.
    helpers: set[str] = field(default_factory=set)
    # Headers that cannot be had. A file that makes no use of them still builds.
    dropped: set[str] = field(default_factory=set)


def _includes(path: Path) -> list[str]:
    return _INCLUDE.findall(path.read_text(errors="replace")) if path.is_file() else []


def _reachable(root: Path, header: str, through: re.Pattern[str], seen: set[str]) -> Iterator[str]:
    """What `header` includes, directly or by way of headers that match `through`."""
    for included in _includes(root / header):
        if included not in seen:
            seen.add(included)
            yield included
            if through.fullmatch(included):
                yield from _reachable(root, included, through, seen)


@functools.cache
def _compiles_from_wheel(wheel_headers: Path, header: str) -> bool:
    reached = _reachable(wheel_headers, header, re.compile(r"(xla|tsl)/.*(?<!\.pb\.h)"), set())
    return (wheel_headers / header).is_file() and not any(
        included.startswith(_LIBRARIES_NOT_IN_WHEEL) for included in reached
    )


def _line_breaks(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def _with_our_base_class(text: str) -> str:
    text, count = _BASE.sub("ClientLibraryTestBase", text), 1
    while count:
        text, count = _MIXIN.subn(lambda mixin: "ClientLibraryTestBase" + _line_breaks(mixin), text)
    return _BARE_MIXIN.sub("ClientLibraryTestBase", text)


def rewrite(checkout: Path, file: str, wheel_headers: Path) -> Rewritten:
    result = Rewritten()
    inherited: set[str] = set()

    def is_helper(header: str) -> bool:
        is_ours = _FIXTURE_HEADER.fullmatch(header) or (wheel_headers / header).exists()
        return bool(_HELPER_HEADER.fullmatch(header)) and not is_ours and (checkout / header).is_file()

    def new_include(line: re.Match[str]) -> str:
        header = line[1]
        if _FIXTURE_HEADER.fullmatch(header):
            # The file may count on the helpers that the replaced header brought along.
            inherited.update(filter(is_helper, _reachable(checkout, header, _FIXTURE_HEADER, set())))
            return f'#include "{FIXTURE}"'
        if is_helper(header):
            result.helpers.add(header)
            return f'#include "{PACKAGE}/{header}"'
        if header.startswith(("gtest/", "gmock/")) or _compiles_from_wheel(wheel_headers, header):
            return line[0]
        result.dropped.add(header)
        return f"// Not in the wheel: {header}"

    text = _INCLUDE.sub(new_include, (checkout / file).read_text(errors="replace"))
    text = _with_our_base_class(_BENCHMARK.sub(_line_breaks, text))
    for theirs, ours in _GOOGLETEST_NAMES.items():
        text = text.replace(theirs, ours)
    preamble = "".join(f'#include "{PACKAGE}/{header}"\n' for header in sorted(inherited))
    result.text = f"{preamble}#line 1\n{text}"
    result.helpers |= inherited
    return result
