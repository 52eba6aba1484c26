"""Runs the op tests of an XLA checkout on the wheel or on a plugin, with no XLA build.

Flags that are not listed here go to `bazel test`: write them as --flag=value.
"""

import argparse
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections import Counter
from pathlib import Path

from upstream.events import Fate, read_fates
from upstream.package import BACKENDS, TESTS, Package, write_package
from upstream.rewriting import PACKAGE
from upstream.trimming import errors_by_line, trim

WHEEL_HEADERS = Path(sysconfig.get_path("purelib"), "tensorflow", "include")

# By file and by test, the compiler's error.
type LeftOut = dict[str, dict[str, str]]


def workspace_root() -> Path:
    """The workspace that the user is in, else this project's."""
    here = Path.cwd()
    marked = (folder for folder in [here, *here.parents] if (folder / "WORKSPACE").is_file())
    ours = (folder for folder in marked if "opgauge_repositories" in (folder / "WORKSPACE").read_text())
    return next(ours, Path(__file__).resolve().parents[2])


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser("tools/upstream_tests", description=__doc__, allow_abbrev=False)
    parser.add_argument("checkout", type=Path, help="the root of your XLA checkout")
    parser.add_argument("names", nargs="*", help="files of xla/tests, such as pad_test; all by default")
    parser.add_argument("--backend", choices=BACKENDS, default="cpu")
    parser.add_argument("--plugin", type=Path, help="a PJRT plugin, in place of the wheel's CPU client")
    parser.add_argument("--manifest", type=Path, help="tests to skip, or that are known to be wrong")
    parser.add_argument("--write-only", action="store_true", help="write the package, and run nothing")
    options, flags = parser.parse_known_intermixed_args()

    options.names = [Path(name).stem for name in options.names]
    options.present = sorted(file.stem for file in (options.checkout / TESTS).glob("*_test.cc"))
    if not options.present:
        parser.error(f"{options.checkout} is no XLA checkout: it has no {TESTS}/*_test.cc")
    if absent := set(options.names).difference(options.present):
        parser.error(f"{options.checkout / TESTS} has no {min(absent)}.cc")
    for file in (options.plugin, options.manifest):
        if file and not file.is_file():
            parser.error(f"no file at {file}")
    if options.backend != "cpu":
        flags.append(f"--config={options.backend}")
    if options.plugin:
        flags.append(f"--repo_env=OPGAUGE_PLUGIN={options.plugin.absolute()}")
    return options, flags


def run_bazel(workspace: Path, targets: list[str], flags: list[str]) -> dict[str, Fate]:
    with tempfile.NamedTemporaryFile() as events:
        command = ["bazel", "test", "--keep_going", "--test_output=summary", "--test_summary=none"]
        command += [f"--build_event_json_file={events.name}", "--nobuild_event_json_file_path_conversion"]
        subprocess.run([*command, *flags, *(f"//{PACKAGE}:{target}" for target in targets)], cwd=workspace)
        return read_fates(Path(events.name))


def run_what_compiles(
    workspace: Path, names: list[str], backend: str, flags: list[str]
) -> tuple[dict[str, Fate], LeftOut]:
    fates: dict[str, Fate] = {}
    left_out: LeftOut = {name: {} for name in names}
    while names:
        by_target = run_bazel(workspace, [f"{name}_{backend}" for name in names], flags)
        trimmed = []
        for name in names:
            fates[name], source = by_target[f"{name}_{backend}"], f"{PACKAGE}/{TESTS}/{name}.cc"
            errors = errors_by_line(fates[name].diagnostics, source)
            if rest := trim((workspace / source).read_text(), errors):
                (workspace / source).write_text(rest[0])
                left_out[name] |= rest[1]
                trimmed.append(name)
        names = trimmed
    return fates, left_out


def report(package: Package, fates: dict[str, Fate], left_out: LeftOut, all_must_move: bool) -> int:
    unmoved, total = dict(package.refused), Counter[str]()
    went_wrong = False
    for name, fate in fates.items():
        if fate.diagnostics:
            lacking = ", ".join(sorted(package.tests[name]))
            unmoved[name] = fate.build_error + (f" (the wheel lacks {lacking})" if lacking else "")
            continue
        if fate.status == "TIMEOUT":
            went_wrong = True
            print(f"{name}: timed out; see {fate.log}")
            continue
        total += fate.cases
        counts = ", ".join(f"{count} {kind}" for kind, count in fate.cases.items()) or "no test ran"
        went_wrong |= fate.status != "PASSED"
        print(f"{name}: {counts}" + (f"; see {fate.log}" if fate.log and fate.status != "PASSED" else ""))
        for test, error in left_out[name].items():
            print(f"  {test} is left out, and counted as skipped: {error}")
    for name, reason in sorted(unmoved.items()):
        print(f"{name} cannot move: {reason}")
    files = len(package.tests) + len(package.refused)
    print(f"{sum(bool(fate.status) for fate in fates.values())} of {files} files ran: ", end="")
    print(f"{total['passed']} passed, {total['failed']} failed, {total['skipped']} skipped")
    return 1 if went_wrong or not total["passed"] or (unmoved and all_must_move) else 0


def main() -> int:
    options, flags = parse_arguments()
    workspace = workspace_root()
    manifest = options.manifest.read_text(errors="replace") if options.manifest else ""
    folder = workspace / PACKAGE
    if folder.exists():
        if not (folder / "tests.manifest").is_file():
            sys.exit(f"error: {folder} is in the way: this tool did not write it")
        shutil.rmtree(folder)
    names = options.names or options.present
    package = write_package(options.checkout, names, WHEEL_HEADERS, options.backend, manifest, folder)
    if options.write_only:
        print(f"wrote {len(package.tests)} of {len(names)} files to {folder}")
        return 0
    fates, left_out = run_what_compiles(workspace, list(package.tests), options.backend, flags)
    return report(package, fates, left_out, all_must_move=bool(options.names))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
