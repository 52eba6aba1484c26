"""Brings users' own kernels into this process's table, and packs them for the workers'."""

import runpy
import sys
import traceback
from collections.abc import Sequence
from dataclasses import replace
from importlib.machinery import PathFinder
from pathlib import Path

import cloudpickle

from opgauge.engines.registry import EngineSpec
from opgauge.errors import UsageError
from opgauge.table.own import Kernel
from opgauge.table.registry import add_own


def adopted(kernels: Sequence[Kernel]) -> bytes:
    """Gives what an EngineSpec takes as its `kernels`."""
    records = [kernel.record for kernel in kernels]
    names = [record.name for record in records]
    if twice := [name for name in names if names.count(name) > 1]:
        raise UsageError(f"two kernels are named {twice[0]}; give one another `name`")
    # A worker cannot import a module that a test runner has loaded from a path.
    modules = {
        getattr(each, "__module__", None) for kernel in kernels for each in (kernel.function, kernel.op)
    }
    local = [sys.modules[name] for name in modules if name in sys.modules and not _is_importable(name)]
    for module in local:
        cloudpickle.register_pickle_by_value(module)
    try:
        packed = bytes(cloudpickle.dumps(records))
    except Exception as error:
        raise UsageError(
            f"a kernel runs in a process of its own, and {', '.join(names)} cannot be sent there: {error}."
            " Make such an object inside the function, or in a module that it imports."
        ) from error
    finally:
        for module in local:
            cloudpickle.unregister_pickle_by_value(module)
    for record in records:
        add_own(record)
    return packed


def _is_importable(name: str) -> bool:
    package = name.partition(".")[0]
    return package in sys.builtin_module_names or PathFinder.find_spec(package) is not None


def with_kernels(spec: EngineSpec, path: Path | None) -> EngineSpec:
    """The spec with the kernels of that file, which are now in the table."""
    return spec if path is None else replace(spec, kernels=adopted(_kernels_in(path)), kernels_file=str(path))


def _kernels_in(path: Path) -> list[Kernel]:
    """Runs the file, and takes each Kernel that it assigns to a name."""
    if not path.is_file():
        raise UsageError(f"cannot read {path}: no such file")
    # As for a script, its neighbours can be imported.
    sys.path.append(str(path.resolve().parent))
    try:
        namespace = runpy.run_path(str(path), run_name="opgauge_kernels")
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        raise UsageError(f"{path}{''.join(lines[-1:])}: {type(error).__name__}: {error}") from error
    if not (kernels := [value for value in namespace.values() if isinstance(value, Kernel)]):
        raise UsageError(f"{path} assigns no opgauge.testing.kernels.Kernel to a name")
    return list({id(kernel): kernel for kernel in kernels}.values())
